import { testsOf } from "../core/question";
import { useScene } from "../core/scene";
import { Filter, Heading } from "../parts/filters";
import { Asked } from "../parts/panel";

const MEASURES = [
  "power",
  "peak_memory=max(memory_used)",
  "load_average",
  "peak_cpu_temperature=max(cpu_temperature)",
  "jobs=count(job)",
];

export function NodeList({ title, where }: { title: string; where: string[] }) {
  const { offers } = useScene().centre;
  const by = offers.has("rack") ? ["rack", "node"] : ["node"];
  const question = { value: MEASURES, by, where };
  return <Asked name="nodes" title={title} charts={["bars"]} question={question} isWide />;
}

export function Nodes() {
  const { params } = useScene().place;
  const rack = params.get("rack");
  return (
    <>
      <Heading title={rack ? `Nodes of rack ${rack}` : "Nodes"}>
        <Filter name="rack" />
        <Filter name="node" about="a list or a hostlist, such as n[01-16]" />
      </Heading>
      <NodeList title="Means and peaks" where={testsOf({ rack, node: params.get("node") })} />
    </>
  );
}
