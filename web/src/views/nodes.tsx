import { isOffered } from "../core/asking";
import { testsOf } from "../core/question";
import { useScene } from "../core/scene";
import { Heading } from "../parts/heading";
import { Asked } from "../parts/panel";
import { Filter } from "../parts/settings";

const MEASURES = [
  "power",
  "peak_memory=max(memory_used)",
  "load_average",
  "peak_cpu_temperature=max(cpu_temperature)",
];

export function NodeList({
  title,
  where,
  more = [],
}: {
  title: string;
  where: string[];
  more?: string[];
}) {
  const scene = useScene();
  const by = isOffered(scene, "rack") ? ["rack", "node"] : ["node"];
  // With nothing measured, they can still be listed.
  const measures = [...MEASURES, ...more].filter((value) => isOffered(scene, value));
  const asked = measures.length ? { value: measures, by } : { value: by };
  // A node that is in no rack is unmatched.
  const question = { ...asked, where, unmatched: by.length > 1 ? "true" : null };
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
      <NodeList
        title="Means and peaks"
        more={["jobs=count(job)"]}
        where={testsOf({ rack, node: params.get("node") })}
      />
    </>
  );
}
