/** Racks coloured by a measure. If another panel lists jobs by rack, each rack shows its own. */
import { useState } from "preact/hooks";
import { boundsOf, cellOf, type Field, numberAt, rolesOf } from "../core/answer";
import type { Answer, Row } from "../core/api";
import { useStore } from "../core/store";
import { theme } from "../core/theme";
import { scaleOf } from "../core/units";
import { linkOfRow } from "../parts/links";
import { Switch } from "../parts/switch";
import type { ChartProps } from "./chart";
import { rampColour, shareOf } from "./colours";
import { Ramp } from "./ramp";
import { labelOf } from "./series";

/** A large room shows fewer jobs in each rack, so that it can be taken in at a glance. */
function mostJobs(racks: number): number {
  return racks > 16 ? 3 : 8;
}

function listsJobsByRack(answer: Answer | undefined): answer is Answer {
  return ["rack", "job"].every((key) => answer?.columns.some(({ name }) => name === key));
}

/** Those with the most nodes in it come first. */
function Jobs(props: { jobs: Answer; rack: Row; keys: Field[]; most: number }) {
  const { jobs, rack, keys, most } = props;
  const nodesOf = (row: Row) => Number(cellOf(jobs, row, "nodes"));
  const isInRack = (row: Row) =>
    keys.every(({ name, index }) => (cellOf(jobs, row, name) ?? rack[index]) === rack[index]);
  const own = jobs.rows.filter(isInRack).sort((a, b) => nodesOf(b) - nodesOf(a));
  const jobKey = rolesOf(jobs).keys.filter(({ name }) => name === "job");
  return (
    <ul>
      {own.slice(0, most).map((row) => {
        const about = ["application", "user"].flatMap((name) => cellOf(jobs, row, name) ?? []);
        const nodes = nodesOf(row) ? [`${nodesOf(row)} of this rack's nodes`] : [];
        return (
          <li key={row.join()} title={[...about, ...nodes].join(", ")}>
            <a href={linkOfRow(jobs, row, jobKey)}>{cellOf(jobs, row, "job")}</a>
            <span>{about[0]}</span>
          </li>
        );
      })}
      {own.length > most && <li class="rest">and {own.length - most} more</li>}
      {!own.length && <li class="rest">no jobs</li>}
    </ul>
  );
}

export function Racks({ answer, beside }: ChartProps) {
  const shade = useStore(theme);
  const [chosen, choose] = useState("");
  const { keys, measures } = rolesOf(answer);
  const measure = measures.find(({ name }) => name === chosen) ?? measures[0];
  if (!measure) return null;
  const bounds = boundsOf(answer.rows, [measure]);
  const scale = scaleOf(answer.rows, [measure]);
  const jobs = beside?.map((panel) => panel.answer).find(listsJobsByRack);
  return (
    <figure>
      <ul class="racks">
        {answer.rows.map((row) => {
          const value = numberAt(row, measure);
          const colours = value === null ? undefined : rampColour(shade, shareOf(value, bounds));
          return (
            <li key={labelOf(row, keys)}>
              <a
                class="door"
                href={linkOfRow(answer, row, keys)}
                style={{ background: colours?.fill, color: colours?.ink }}
              >
                <span>{labelOf(row, keys)}</span>{" "}
                <b>{value === null ? "no data" : scale.text(value)}</b>
              </a>
              {jobs && (
                <Jobs jobs={jobs} rack={row} keys={keys} most={mostJobs(answer.rows.length)} />
              )}
            </li>
          );
        })}
      </ul>
      <figcaption class="legend">
        <Ramp name={measure.name} bounds={bounds} scale={scale} />
        <Switch
          label="Colour by"
          choices={measures.map(({ name }) => ({ name, label: name }))}
          chosen={measure.name}
          onChoose={choose}
        />
      </figcaption>
    </figure>
  );
}
