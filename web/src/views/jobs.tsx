import { testsOf } from "../core/question";
import { useScene } from "../core/scene";
import { Filter, Heading } from "../parts/filters";
import { Asked } from "../parts/panel";

const MOST_JOBS = 2000;
const FACTS = [
  "name=last(job_name)",
  "user=last(user)",
  "account=last(account)",
  "state=last(job_state)",
  "start=min(time)",
  "elapsed",
  "nodes=count(node)",
];

/** Two clusters may each have a job of one name. */
export function JobList({ title, where }: { title: string; where: string[] }) {
  const by = useScene().centre.offers.has("cluster") ? ["cluster", "job"] : ["job"];
  const question = { value: FACTS, by, where, sort: "-start", limit: `${MOST_JOBS}` };
  const about = `The latest ${MOST_JOBS} at most. Times count only within the range.`;
  return (
    <Asked name="jobs" title={title} about={about} charts={["table"]} question={question} isWide />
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
