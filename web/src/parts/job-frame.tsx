/** Around each view of one job: its facts, and a tab for each analysis that needs a job. */
import type { ComponentChildren } from "preact";
import { Figures } from "../charts/figures";
import { cellOf } from "../core/answer";
import { type Answer, report } from "../core/api";
import { linkTo } from "../core/place";
import { useRemote } from "../core/remote";
import { isOfOneJob, SceneContext, useScene } from "../core/scene";
import { rangeOf, type Span } from "../core/time";
import { Heading } from "./filters";
import { Awaited, Notice } from "./states";

/** The analysis whose panels make the heading. */
const FACTS = "job";

/** The first row of each, side by side. */
function joined(answers: Answer[]): Answer {
  const cells = answers.flatMap(({ columns, rows }) =>
    columns.flatMap((column, i) =>
      column.key || column.name === "job" ? [] : { column, cell: rows[0]?.[i] ?? null },
    ),
  );
  return {
    columns: cells.map(({ column }) => column),
    rows: [cells.map(({ cell }) => cell)],
    notes: [],
  };
}

function runOf(facts?: Answer): Span | undefined {
  const edge = (name: string) => Date.parse(`${facts && cellOf(facts, facts.rows[0], name)}`);
  return edge("start") <= edge("end") ? [edge("start"), edge("end")] : undefined;
}

function Tabs({ job }: { job: string }) {
  const { centre, place } = useScene();
  const analyses = centre.analyses.filter((each) => isOfOneJob(each) && each.name !== FACTS);
  const tabs = [
    ["job", "Summary"],
    ...analyses.map(({ name, title }) => [`report/${name}`, title]),
  ];
  return (
    <nav class="tabs" aria-label="Views of the job">
      {tabs.map(([path = "", title]) => (
        <a
          key={path}
          href={linkTo(path, { job })}
          aria-current={path === place.path ? "page" : undefined}
        >
          {title}
        </a>
      ))}
    </nav>
  );
}

function Frame({ job, children }: { job: string; children: ComponentChildren }) {
  const scene = useScene();
  const given = { job, cluster: scene.cluster };
  const facts = useRemote(given, async (signal) =>
    joined((await report(FACTS, given, signal)).flatMap(({ answer }) => answer ?? [])),
  );
  const span = runOf(facts.value);
  const hasRange = scene.range.from || scene.range.to;
  const run = span && !hasRange ? rangeOf(span) : undefined;
  const isUnknown = facts.fault && !facts.value;
  return (
    <SceneContext.Provider value={{ ...scene, run }}>
      <Heading title={`Job ${job}`} />
      <Awaited remote={facts}>
        {(answer) => (
          <section class="card wide facts" aria-label="Facts">
            <Figures title="Facts" answer={answer} />
          </section>
        )}
      </Awaited>
      {isUnknown ? (
        <Notice
          title={scene.centre.owner ? `Only the jobs of ${scene.centre.owner} can be seen.` : ""}
        >
          <a href={linkTo("jobs")}>Go to the list of jobs</a>
        </Notice>
      ) : (
        <>
          <Tabs job={job} />
          {children}
        </>
      )}
    </SceneContext.Provider>
  );
}

export function JobFrame({ children }: { children: ComponentChildren }) {
  const job = useScene().place.params.get("job");
  if (job) return <Frame job={job}>{children}</Frame>;
  return (
    <Notice title="This view is of one job.">
      <a href={linkTo("jobs")}>Choose one from the list</a>
    </Notice>
  );
}
