import { testsOf } from "../core/question";
import { useScene } from "../core/scene";
import { JobFrame } from "../parts/job-frame";
import { Asked } from "../parts/panel";
import { Why } from "../parts/why";
import { NodeList } from "./nodes";

const MEASURES = { memory_used: "Memory in use on its nodes", power: "Power of its nodes" };

export function Job() {
  const job = useScene().place.params.get("job") ?? "";
  const where = testsOf({ job });
  return (
    <JobFrame>
      <Why job={job} />
      {Object.entries(MEASURES).map(([name, title]) => {
        const value = ["min", "mean", "max"].map((summary) => `${summary}=${summary}(${name})`);
        return (
          <Asked
            key={name}
            name={name}
            title={title}
            charts={["lines"]}
            question={{ value, by: ["time"], where }}
          />
        );
      })}
      <NodeList title="Its nodes, while it ran" where={where} />
    </JobFrame>
  );
}
