import { partsOf, testsOf } from "../core/question";
import { useScene } from "../core/scene";
import { Filter, Heading, Measure } from "../parts/filters";
import { Asked } from "../parts/panel";
import { Notice } from "../parts/states";
import { JobList } from "./jobs";

const USUAL = new Map([
  ["power", "Power"],
  ["memory_used", "Memory in use"],
  ["load_average", "Load average"],
  ["cpu_temperature", "CPU temperature"],
  ["gpu_utilization", "GPU utilisation"],
  ["rate(bytes_written)", "Writing"],
]);

/** The least and the most in each bucket go with its mean, so a long range hides no peak. */
function Metric(props: { metric: string; title: string; where: string[]; isWide?: boolean }) {
  const { metric, where, ...card } = props;
  const { body, units } = partsOf(metric);
  const value = ["min", "mean", "max"].map(
    (summary) => `${summary}=${summary}(${body})${units && `:${units}`}`,
  );
  return (
    <Asked {...card} name={body} charts={["lines"]} question={{ value, by: ["time"], where }} />
  );
}

export function Node() {
  const { centre, place } = useScene();
  const [node, metric] = [place.params.get("node"), place.params.get("metric")];
  const where = testsOf({ node });
  const about = centre.owner && `Only while the jobs of ${centre.owner} ran on it.`;
  return (
    <>
      <Heading title={`Node ${node ?? ""}`} about={about}>
        <Filter name="node" />
        <Measure name="metric" placeholder="any other" where={where} />
      </Heading>
      {!node && <Notice title="Choose a node." />}
      {node && metric && <Metric metric={metric} title={metric} where={where} isWide />}
      {node &&
        [...USUAL].map(([name, title]) => (
          <Metric key={name} metric={name} title={title} where={where} />
        ))}
      {node && centre.offers.has("job") && <JobList title="Jobs on it" where={where} />}
    </>
  );
}
