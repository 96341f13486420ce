/** One measure of a job's maps or reduces, as a column for each, against their median. */
import { useMemo, useState } from "preact/hooks";
import { amountOf } from "../../core/units";
import { pixels } from "../pixels";
import { Bars, kindOf, paintMark } from "./bars";
import { type Brush, useCanvas } from "./canvas";
import { chooseTask } from "./parts";
import {
  type AttemptStanding,
  OUTLYING_RATIO,
  type Sizes,
  shortId,
  type TaskStanding,
} from "./standings";

export interface Measure {
  label: string;
  units: string;
  sizeOf: (sizes: Sizes) => number;
  /** Its column, from the bottom up, if that is more than one part. */
  parts?: (attempt: AttemptStanding) => [phase: string, size: number][];
  isOutlier?: (attempt: AttemptStanding) => boolean;
}

const HEIGHT = 68;
const HEADROOM = 12;
const MOST_COLUMN_WIDTH = 56;

interface Column {
  attempt: AttemptStanding;
  index: number;
  size: number;
}

function partsOf({ sizeOf, parts }: Measure, attempt: AttemptStanding): [string, number][] {
  return parts?.(attempt) ?? [["", sizeOf(attempt)]];
}

function stepOf(count: number, width: number): number {
  return Math.min(Math.max(width / count, 2), MOST_COLUMN_WIDTH);
}

/** Of the attempts that share a column, the greatest has it, so that no outlier is hidden. */
function columnsOf(tasks: TaskStanding[], measure: Measure, width: number): Column[] {
  const share = Math.min(width / stepOf(tasks.length, width) / tasks.length, 1);
  const columns: Column[] = [];
  let last: Column | undefined;
  tasks.forEach(({ attempts }, i) => {
    const index = Math.floor(i * share + 1e-6);
    for (const attempt of attempts) {
      const size = measure.sizeOf(attempt);
      if (Number.isNaN(size) || (last?.index === index && size <= last.size)) continue;
      if (last?.index === index) columns.pop();
      last = { attempt, index, size };
      columns.push(last);
    }
  });
  return columns;
}

interface Props {
  tasks: TaskStanding[];
  measure: Measure;
  usual: number;
  chosen?: string;
}

function paintStrip(brush: Brush, columns: Column[], props: Props): void {
  const { tasks, measure, usual } = props;
  const { pen, width, height, colour } = brush;
  const step = stepOf(tasks.length, width);
  const bound = measure.isOutlier ? OUTLYING_RATIO * usual : NaN;
  const totals = columns.map(({ attempt }) =>
    partsOf(measure, attempt).reduce((sum, [, size]) => sum + size, 0),
  );
  const most = Math.max(...totals, bound || 0) || 1;
  const yOf = (size: number) => Math.round(height - 1 - (size / most) * (height - HEADROOM));
  const gap = step > 12 ? 4 : Number(step > 4);

  pen.fillStyle = colour("field");
  pen.fillRect(0, height - 1, width, 1);

  const bars = new Bars();
  for (const { attempt, index } of columns) {
    const x = Math.round(index * step) + (gap >> 1);
    const across = Math.round((index + 1) * step) - Math.round(index * step) - gap;
    const kind = kindOf(attempt.record);
    let below = 0;
    for (const [phase, size] of partsOf(measure, attempt)) {
      const y = yOf(below + size) - Number(size > 0 && !below);
      bars.add(kind, phase, { x, y, width: across, height: yOf(below) - y });
      below += size;
    }
  }
  bars.paint(brush);

  const rule = (size: number, shade: string, dashes: number[]) => {
    pen.strokeStyle = colour(shade);
    pen.setLineDash(dashes);
    pen.stroke(new Path2D(`M0 ${yOf(size) - 0.5}H${width}`));
    pen.setLineDash([]);
  };
  if (usual) rule(usual, "quiet", []);
  if (bound) rule(bound, "outlier", [4, 3]);
  for (const { attempt, index, size } of columns)
    if (measure.isOutlier?.(attempt))
      paintMark(brush, "straggler", (index + 0.5) * step, yOf(size) - 6, 0.8);
}

export function Strip(props: Props) {
  const { tasks, measure, usual, chosen } = props;
  const [pointed, point] = useState<Column>();
  const { ref, width } = useCanvas(HEIGHT, (brush): void => paintStrip(brush, columns, props), [
    tasks,
    measure,
    usual,
  ]);
  const columns = useMemo(() => columnsOf(tasks, measure, width), [tasks, measure, width]);
  const columnAt = ({ offsetX }: MouseEvent) =>
    columns.find(({ index }) => index === Math.floor(offsetX / step));
  const most = Math.max(...columns.map(({ size }) => size));
  const step = stepOf(tasks.length, width);
  const place = chosen ? tasks.findIndex(({ key }) => key === chosen) : -1;
  const left = place * Math.min(step, width / tasks.length);
  const text = (size: number) => amountOf(size, measure.units);
  return (
    <figure class={pointed ? "strip leads" : "strip"}>
      <figcaption>
        {measure.label}
        <small>
          {pointed
            ? `${shortId(pointed.attempt.key)}: ${text(pointed.size)}`
            : `median ${text(usual)}, most ${text(most)}`}
        </small>
      </figcaption>
      {place >= 0 && <i style={pixels({ left, width: step, height: HEIGHT })} />}
      <canvas
        ref={ref}
        onPointerMove={(event) => point(columnAt(event))}
        onPointerLeave={() => point(undefined)}
        onClick={(event) => chooseTask(columnAt(event)?.attempt.record.task ?? chosen)}
      />
    </figure>
  );
}
