/**
 * Events along time, in lanes. A mark is one bucket: its colour is that of the gravest event in it,
 * and its height grows with their number. So a storm costs no more to draw than a calm day.
 */
import { useMemo } from "preact/hooks";
import type uPlot from "uplot";
import { cellOf, compareCells, grouped, numberAt, rolesOf } from "../core/answer";
import type { Answer } from "../core/api";
import { SEVERITIES } from "../core/events";
import { useScene } from "../core/scene";
import { useStore } from "../core/store";
import { type Theme, theme } from "../core/theme";
import { lengthOf, type Range } from "../core/time";
import { linkOf } from "../parts/links";
import type { ChartProps } from "./chart";
import { severityColour } from "./colours";
import { type Drawing, Plot, type Readout } from "./plot";
import { shortened } from "./series";

const MOST_LANES = 16;
const LANE_PX = 26;
const LEAST_WIDTH_PX = 4;
const REACH_PX = 6;
const LONGEST_LABEL = 32;

interface Count {
  member: string;
  time: number;
  /** Its severity's place in SEVERITIES. */
  grade: number;
  count: number;
}

interface Mark {
  time: number;
  /** By grade. */
  counts: number[];
}

interface Lane {
  label: string;
  link?: string;
  marks: Mark[];
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const gradeOf = ({ counts }: Mark) => counts.findLastIndex((count) => count > 0);

function countsOf(answer: Answer, by: string): Count[] {
  const { measures } = rolesOf(answer);
  return answer.rows.map((row) => ({
    member: `${cellOf(answer, row, by) ?? ""}`,
    time: Date.parse(`${cellOf(answer, row, "time")}`),
    grade: Math.max(0, SEVERITIES.indexOf(`${cellOf(answer, row, "severity")}`.toLowerCase())),
    count: sum(measures.map((measure) => numberAt(row, measure) ?? 0)),
  }));
}

/** The gravest last, to be drawn over their neighbours. */
function marksOf(counts: Count[]): Mark[] {
  const marks = [...grouped(counts, ({ time }) => time)].map(([time, own]) => ({
    time,
    counts: SEVERITIES.map((_, i) => sum(own.map(({ grade, count }) => (grade === i ? count : 0)))),
  }));
  return marks.sort((a, b) => gradeOf(a) - gradeOf(b));
}

/** The gravest and busiest have lanes, in order of name so that they keep their places. */
function lanesOf(answer: Answer, by: string, run?: Range): Lane[] {
  const members = [...grouped(countsOf(answer, by), ({ member }) => member)]
    .map(([member, counts]) => ({
      member,
      counts,
      grade: counts.reduce((most, { grade }) => Math.max(most, grade), 0),
      total: sum(counts.map(({ count }) => count)),
    }))
    .sort((a, b) => b.grade - a.grade || b.total - a.total || compareCells(a.member, b.member));
  const others = members.length > MOST_LANES ? members.splice(MOST_LANES - 1) : [];
  const lanes: Lane[] = members
    .sort((a, b) => compareCells(a.member || null, b.member || null))
    .map(({ member, counts }) => ({
      label: member || `no ${by}`,
      link: member ? linkOf(by, member, run) : undefined,
      marks: marksOf(counts),
    }));
  const rest = marksOf(others.flatMap(({ counts }) => counts));
  return others.length ? [...lanes, { label: `${others.length} others`, marks: rest }] : lanes;
}

function paint(plot: uPlot, lanes: Lane[], step: number, shade: Theme): void {
  const { ctx, bbox } = plot;
  const room = bbox.height / lanes.length;
  const x = (time: number) => plot.valToPos(time, "x", true);
  const width = Math.max(x(step) - x(0) - 1, LEAST_WIDTH_PX * devicePixelRatio);
  ctx.save();
  lanes.forEach(({ marks }, row) => {
    const middle = bbox.top + room * (row + 0.5);
    for (const mark of marks) {
      const height = room * Math.min(0.4 + 0.13 * Math.log10(Math.max(sum(mark.counts), 1)), 0.92);
      // The last bucket has often only just begun.
      const left = Math.min(Math.max(x(mark.time), bbox.left), bbox.left + bbox.width - width);
      ctx.fillStyle = severityColour(shade, gradeOf(mark));
      ctx.fillRect(Math.round(left), middle - height / 2, Math.round(width), height);
    }
  });
  ctx.restore();
}

function drawingOf(props: ChartProps, by: string, shade: Theme, run?: Range): Drawing {
  const lanes = lanesOf(props.answer, by, run);
  const step = lengthOf(props.every ?? "");
  const times = [...new Set(lanes.flatMap(({ marks }) => marks.map(({ time }) => time)))];
  times.sort((a, b) => a - b);

  function read(plot: uPlot, left: number, top: number): Readout | undefined {
    const lane = lanes[Math.floor((top / plot.over.clientHeight) * lanes.length)];
    const distance = ({ time }: Mark) =>
      Math.max(plot.valToPos(time, "x") - left, left - plot.valToPos(time + step, "x"));
    const [mark] = lane?.marks.toSorted((a, b) => distance(a) - distance(b)) ?? [];
    if (!lane || !mark || distance(mark) > REACH_PX) return undefined;
    const lines = mark.counts.flatMap((count, grade) =>
      count > 0
        ? {
            label: `${lane.label}, ${SEVERITIES[grade]}`,
            text: count.toLocaleString("en", { maximumFractionDigits: 2 }),
            colour: severityColour(shade, grade),
          }
        : [],
    );
    return { time: mark.time, link: lane.link, lines: lines.reverse() };
  }

  return {
    span: props.span ?? [times[0] ?? 0, (times.at(-1) ?? 0) + step],
    height: Math.max(lanes.length, 2) * LANE_PX + 54,
    data: [times, times.map(() => null)],
    series: [{}],
    yScale: { range: [0, lanes.length], dir: -1 },
    yAxis: {
      space: 1,
      splits: lanes.map((_, row) => row + 0.5),
      values: (_, ticks) =>
        ticks.map((tick) => shortened(LONGEST_LABEL, lanes[Math.floor(tick)]?.label)),
    },
    paint: (plot) => paint(plot, lanes, step, shade),
    levels: lanes.length,
    read,
  };
}

/** The answer is by time, `by` and perhaps severity. */
export function Timeline({ by, ...props }: ChartProps & { by: string }) {
  const { run } = useScene();
  const shade = useStore(theme);
  const drawing = useMemo(
    () => drawingOf(props, by, shade, run),
    [props.answer, by, shade, run?.from, run?.to],
  );
  return (
    <figure>
      <Plot drawing={drawing} label={`${props.title}, with a lane for each ${by}`} />
      <figcaption class="legend severities">
        {SEVERITIES.map((severity, grade) => (
          <span key={severity}>
            <i style={{ background: severityColour(shade, grade) }} />
            {severity}
          </span>
        ))}
        <span>A taller mark has more events.</span>
      </figcaption>
    </figure>
  );
}
