import { useScene } from "../core/scene";
import { Heading } from "../parts/heading";
import { Asked } from "../parts/panel";
import { Notice } from "../parts/states";

const TOTALS = [
  "jobs=count(job)",
  "users=count(user)",
  "nodes=count(node)",
  "core_time:h",
  "energy:kWh",
  "mean_power=sum(power)",
  "peak_power=max(sum(power))",
];

const OVER_TIME = {
  power: { title: "Power of all nodes", value: ["mean=sum(power)", "max=max(sum(power))"] },
  cores: { title: "Cores held by jobs", value: ["cores"] },
  memory: { title: "Memory in use on a node", value: ["mean=memory_used", "max=max(memory_used)"] },
  files: {
    title: "File traffic, at its peaks",
    value: ["read=max(sum(rate(bytes_read)))", "written=max(sum(rate(bytes_written)))"],
  },
};

export function Overview() {
  const { centre } = useScene();
  if (!centre.offers.size)
    return (
      <>
        <Heading title="Overview" />
        <Notice title="There is no data yet.">
          <p>
            Point <code>racklens-agent</code> or Telegraf at this server, load files with{" "}
            <code>racklens import</code>, or start it with <code>--catalog</code>.
          </p>
        </Notice>
      </>
    );
  return (
    <>
      <Heading title="Overview" />
      <Asked
        name="totals"
        title="In this range"
        charts={["figures"]}
        question={{ value: TOTALS }}
      />
      {Object.entries(OVER_TIME).map(([name, { title, value }]) => (
        <Asked
          key={name}
          name={name}
          title={title}
          charts={["lines"]}
          question={{ value, by: ["time"] }}
          isOptional
        />
      ))}
      {["job", "user"]
        .filter((name) => centre.offers.has(name))
        .map((name) => (
          <Asked
            key={name}
            name={`${name}s`}
            title={`Largest ${name}s`}
            charts={["bars"]}
            isOptional
            question={{
              value: ["node_time:h", "energy:kWh"],
              by: [name],
              sort: "-node_time",
              limit: "10",
            }}
          />
        ))}
    </>
  );
}
