/** Any analysis, built in or a site's own, drawn from its JSON. One request answers every panel. */
import { type Analysis, type Panel, type Parameter, report } from "../core/api";
import { paramsIn } from "../core/place";
import { questionOf } from "../core/question";
import { useRemote } from "../core/remote";
import { analysisAt, isOfOneJob, useScene } from "../core/scene";
import { spanOf } from "../core/time";
import { Heading } from "../parts/heading";
import { PanelCard } from "../parts/panel";
import { Filter, Measure, Setting } from "../parts/settings";
import { Awaited, Notice } from "../parts/states";

function Control({ parameter, panels }: { parameter: Parameter; panels?: Panel[] }) {
  const { name, kind, about } = parameter;
  const shown = { name, about, placeholder: parameter.default };
  if (kind === "filter") return <Filter name={name} about={about} />;
  if (kind !== "measure") return <Setting {...shown} />;
  const { by, where } = questionOf(panels?.[0]?.question ?? []);
  return <Measure {...shown} by={by} where={where} />;
}

/** The toolbar has the cluster and the range. */
function isShown({ name, kind, default: usual }: Parameter, analysis: Analysis): boolean {
  if (isOfOneJob(analysis) && (name === "job" || name === "user")) return false;
  return kind === "option" ? name === "every" && usual !== null : name !== "cluster";
}

export function Panels({ analysis }: { analysis: Analysis }) {
  const { place, range, zone } = useScene();
  const names = analysis.parameters.map(({ name }) => name);
  const given = { ...paramsIn(place, names), ...range };
  const remote = useRemote(given, async (signal) => ({
    span: spanOf(range, zone),
    panels: await report(analysis.name, given, signal),
  }));
  const controls = analysis.parameters
    .filter((parameter) => isShown(parameter, analysis))
    .map((each) => <Control key={each.name} parameter={each} panels={remote.value?.panels} />);
  return (
    <>
      <Heading title={isOfOneJob(analysis) ? undefined : analysis.title} about={analysis.about}>
        {controls}
      </Heading>
      <Awaited remote={remote}>
        {({ panels, span }) =>
          panels.map((panel) => (
            <PanelCard
              key={panel.name}
              panel={panel}
              span={span}
              beside={panels}
              isWide={panels.length === 1}
            />
          ))
        }
      </Awaited>
    </>
  );
}

export function Report() {
  const { centre, place } = useScene();
  const analysis = analysisAt(place, centre);
  if (!analysis) return <Notice title="This server has no such analysis." />;
  return <Panels key={analysis.name} analysis={analysis} />;
}
