/** Who ran a job, when and where, from the analysis `job`. */
import { Figures } from "../charts/figures";
import { cellOf } from "../core/answer";
import { type Answer, type Panel, report } from "../core/api";
import type { Params } from "../core/place";
import { type Range, rangeOf } from "../core/time";
import { FoldedNotes } from "./panel";

export const FACTS = "job";

/** The first row of each, side by side. */
function joined(panels: Panel[]): Answer {
  const cells = panels.flatMap(({ answer }) =>
    (answer?.columns ?? []).map((column, i) => ({ column, cell: answer?.rows[0]?.[i] ?? null })),
  );
  const kept = cells.filter(({ column }) => column.name !== "job");
  return {
    columns: kept.map(({ column }) => column),
    rows: [kept.map(({ cell }) => cell)],
    notes: [],
  };
}

export async function loadFacts(given: Params, signal: AbortSignal) {
  const panels = await report(FACTS, given, signal);
  const answer = joined(panels);
  const edge = (name: string) => Date.parse(`${cellOf(answer, answer.rows[0], name)}`);
  const run: Range | undefined =
    edge("start") <= edge("end") ? rangeOf([edge("start"), edge("end")]) : undefined;
  return { answer, run, notes: [...new Set(panels.flatMap((panel) => panel.answer?.notes ?? []))] };
}

export function Facts({ answer, notes }: { answer: Answer; notes: string[] }) {
  return (
    <section class="card wide facts" aria-label="Facts">
      <Figures title="Facts" answer={answer} />
      <FoldedNotes notes={notes} />
    </section>
  );
}
