import { testsOf } from "../core/question";
import { useScene } from "../core/scene";
import { Heading } from "../parts/heading";
import { Asked } from "../parts/panel";
import { Filter } from "../parts/settings";

const MOST_JOBS = 2000;
const FACTS = [
  "name=last(job_name)",
  "user=last(user)",
  "account=last(account)",
  "state=last(job_state)",
  "start=min(time)",
  "elapsed",
];

/** Two clusters may each have a job of one name. */
export function JobList({ title, where }: { title: string; where: string[] }) {
  const by = useScene().centre.offers.has("cluster") ? ["cluster", "job"] : ["job"];
  // Beneath a test of nodes, only those would be counted.
  const isOnNodes = where.some((test) => test.startsWith("node="));
  const value = isOnNodes ? FACTS : [...FACTS, "nodes=count(node)"];
  return (
    <Asked
      name="jobs"
      title={title}
      about="A job that reaches beyond the range has the start and length of its part within it."
      charts={["table"]}
      question={{ value, by, where, sort: "-start" }}
      mostRows={MOST_JOBS}
      isWide
    />
  );
}

export function Jobs() {
  const { centre, place } = useScene();
  const filters = ["user", "account", "partition", "job_state", "node"];
  const where = testsOf(Object.fromEntries(filters.map((name) => [name, place.params.get(name)])));
  return (
    <>
      <Heading
        title={centre.owner ? `Jobs of ${centre.owner}` : "Jobs"}
        about="Open a job to see how it ran, and why it may have been slow."
      >
        {filters.map((name) => (
          <Filter key={name} name={name} />
        ))}
      </Heading>
      <JobList title="Latest first" where={where} />
    </>
  );
}
