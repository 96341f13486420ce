/** From an answer's rows to series on one axis of time, with their gaps. */
import { compareRows, type Field, grouped, numberAt } from "../core/answer";
import type { Answer, Row } from "../core/api";
import { lengthOf } from "../core/time";
import { rounded } from "../core/units";

export interface Series {
  label: string;
  /** Any of its rows, for their keys. */
  row: Row;
  times: number[];
  values: number[];
}

export function labelOf(row: Row, keys: Field[]): string {
  const text = ({ index, name }: Field) => {
    const cell = row[index] ?? `no ${name}`;
    return typeof cell === "number" ? rounded(cell) : cell;
  };
  return keys.map(text).join(" · ");
}

export function shortened(most: number, label = ""): string {
  return label.length > most ? `${label.slice(0, most - 1)}…` : label;
}

/** The rows of each combination of the keys. */
export function rowsByKeys({ rows }: Answer, keys: Field[]): Row[][] {
  const [only] = keys;
  const keyOf = (row: Row) =>
    keys.length === 1 && only ? row[only.index] : keys.map(({ index }) => row[index]).join("\0");
  return [...grouped(rows, keyOf).values()];
}

/** One for each combination of the keys, in their order, with only the rows that have a value. */
export function seriesOf(answer: Answer, time: Field, keys: Field[], measure: Field): Series[] {
  const texts = new Set(answer.rows.map((row) => row[time.index]));
  const instants = new Map([...texts].map((text) => [text, Date.parse(`${text}`)]));
  const timeOf = (row: Row) => instants.get(row[time.index]) ?? 0;
  const isPoint = (row: Row) => row[time.index] !== null && numberAt(row, measure) !== null;
  const all = rowsByKeys(answer, keys).flatMap((rows) => {
    const points = rows.filter(isPoint).sort((a, b) => timeOf(a) - timeOf(b));
    const [row] = points;
    if (!row) return [];
    const label = keys.length ? labelOf(row, keys) : measure.name;
    const values = points.map((point) => numberAt(point, measure) ?? 0);
    return { label, row, times: points.map(timeOf), values };
  });
  return all.sort((a, b) => compareRows(a.row, b.row, keys));
}

export interface Pace {
  /** The time that one point stands for. */
  step: number;
  /** Points that are this far apart have a gap between them. */
  gap: number;
}

/** An empty bucket is a gap. Among samples, or buckets finer than they are, 2.5 intervals is. */
export function paceOf(all: Series[], every: string | null | undefined): Pace {
  const bucket = lengthOf(every ?? "");
  const steps = Float64Array.from(
    all.flatMap(({ times }) => times.slice(1).map((time, i) => time - (times[i] ?? time))),
  ).sort();
  const median = steps[(steps.length - 1) >> 1] ?? 0;
  if (bucket && (median <= bucket || steps.length < 3)) return { step: bucket, gap: 1.5 * bucket };
  return { step: median || 1000, gap: 2.5 * median };
}

export function timesOf(all: Series[]): number[] {
  const seen = new Set<number>();
  for (const { times } of all) for (const time of times) seen.add(time);
  return [...seen].sort((a, b) => a - b);
}

/** As uPlot takes them: null breaks a line, and undefined is only another series' time. */
export function aligned(all: Series[], { step, gap }: Pace) {
  const holes = all.flatMap(({ times }) =>
    times.flatMap((time, i) => ((times[i + 1] ?? time) - time >= gap ? time + step : [])),
  );
  const times = [...new Set([...timesOf(all), ...holes])].sort((a, b) => a - b);
  const columns = all.map((series) => {
    let next = 0;
    return times.map((time) => {
      if (series.times[next] === time) return series.values[next++];
      const width = (series.times[next] ?? Infinity) - (series.times[next - 1] ?? -Infinity);
      return width >= gap ? null : undefined;
    });
  });
  return { times, columns };
}

/** Of too many, keeps those that stray furthest from the mean of all, so that no peak is lost. */
export function mostTelling(all: Series[], count: number): Series[] {
  if (all.length <= count) return all;
  const values = all.flatMap((series) => series.values);
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const stray = (series: Series) =>
    series.values.reduce((most, value) => Math.max(most, Math.abs(value - mean)), 0);
  const ranked = all.map((series) => ({ series, by: stray(series) })).sort((a, b) => b.by - a.by);
  const kept = new Set(ranked.slice(0, count).map(({ series }) => series));
  return all.filter((series) => kept.has(series));
}
