/** A row for each key, along time. Where several cells share a pixel, it shows the highest. */
import { useMemo } from "preact/hooks";
import type uPlot from "uplot";
import { boundsOf, type Field, rolesOf } from "../core/answer";
import { useScene } from "../core/scene";
import { useStore } from "../core/store";
import { type Theme, theme } from "../core/theme";
import type { Range } from "../core/time";
import { rounded, scaleOf, withUnits } from "../core/units";
import { linkOfRow } from "../parts/links";
import type { ChartProps } from "./chart";
import { rampColour, shareOf } from "./colours";
import { type Drawing, Plot, type Readout } from "./plot";
import { Ramp } from "./ramp";
import { type Pace, paceOf, type Series, seriesOf, shortened, timesOf } from "./series";

const SHADES = 48;
const LABEL_PX = 16;
const LONGEST_LABEL = 24;

/** A cell reaches to the next one, unless a gap lies between. */
function endOf({ times }: Series, i: number, pace: Pace): number {
  const [start = 0, next = Infinity] = [times[i], times[i + 1]];
  return next - start < pace.gap ? next : start + pace.step;
}

function paint(plot: uPlot, rows: Series[], pace: Pace, bounds: [number, number], shade: Theme) {
  const { ctx, bbox } = plot;
  const x = (time: number) => Math.round(plot.valToPos(time, "x", true));
  const y = (row: number) => Math.floor(bbox.top + (bbox.height * row) / rows.length);
  const layers = Array.from({ length: SHADES + 1 }, (): number[][] => []);
  rows.forEach((series, row) => {
    series.values.forEach((value, i) => {
      const left = x(series.times[i] ?? 0);
      const cell = [left, y(row), x(endOf(series, i, pace)) - left || 1, y(row + 1) - y(row) || 1];
      layers[Math.round(shareOf(value, bounds) * SHADES)]?.push(cell);
    });
  });
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  layers.forEach((cells, layer) => {
    ctx.fillStyle = rampColour(shade, layer / SHADES).fill;
    for (const [left = 0, top = 0, width = 0, height = 0] of cells)
      ctx.fillRect(left, top, width, height);
  });
  ctx.restore();
}

/** Names run down the chart, and numbers up it. */
function rowsOf({ answer }: ChartProps, measure: Field) {
  const { time, keys } = rolesOf(answer);
  const rows = time ? seriesOf(answer, time, keys, measure) : [];
  const [key] = keys;
  if (keys.length > 1 || !key || key.type === "text")
    return { rows, axis: keys.map(({ name }) => name).join(" · ") };
  const scale = scaleOf(answer.rows, keys);
  const labelled = (row: Series) => ({
    ...row,
    label: rounded(Number(row.row[key.index]) / scale.size),
  });
  return { rows: rows.map(labelled).reverse(), axis: withUnits(key.name, scale.units) };
}

function drawingOf(props: ChartProps, measure: Field, shade: Theme, run?: Range): Drawing {
  const { answer } = props;
  const { rows, axis } = rowsOf(props, measure);
  const pace = paceOf(rows, props.every);
  const times = timesOf(rows);
  const bounds = boundsOf(answer.rows, [measure]);
  const scale = scaleOf(answer.rows, [measure]);
  const height = Math.min(Math.max(rows.length * 14, 180), 430);
  const stride = Math.ceil((rows.length * LABEL_PX) / height);

  function read(plot: uPlot, left: number, top: number): Readout | undefined {
    const series = rows[Math.floor((top / plot.over.clientHeight) * rows.length)];
    if (!series) return undefined;
    const time = plot.posToVal(left, "x");
    const i = series.times.findLastIndex((start) => start <= time);
    const value = time < endOf(series, i, pace) ? series.values[i] : undefined;
    const link = linkOfRow(answer, series.row, rolesOf(answer).keys, run);
    if (value === undefined)
      return { time, link, lines: [{ label: series.label, text: "no data" }] };
    const colour = rampColour(shade, shareOf(value, bounds)).fill;
    const lines = [{ label: series.label, text: scale.text(value), colour }];
    return { time: series.times[i] ?? time, link, lines };
  }

  return {
    span: props.span ?? [times[0] ?? 0, (times.at(-1) ?? 0) + pace.step],
    height: height + 54,
    data: [times, times.map(() => null)],
    series: [{}],
    yScale: { range: [0, rows.length], dir: -1 },
    yAxis: {
      label: axis,
      grid: { show: false },
      space: 1,
      splits: rows.flatMap((_, row) => (row % stride ? [] : row + 0.5)),
      values: (_, ticks) =>
        ticks.map((tick) => shortened(LONGEST_LABEL, rows[Math.floor(tick)]?.label)),
    },
    paint: (plot) => paint(plot, rows, pace, bounds, shade),
    levels: rows.length,
    read,
  };
}

export function Heatmap(props: ChartProps) {
  const { answer, title } = props;
  const { run } = useScene();
  const shade = useStore(theme);
  const maps = useMemo(
    () =>
      rolesOf(answer).measures.map((measure) => ({
        name: measure.name,
        drawing: drawingOf(props, measure, shade, run),
        bounds: boundsOf(answer.rows, [measure]),
        scale: scaleOf(answer.rows, [measure]),
      })),
    [answer, shade, run?.from, run?.to],
  );
  return (
    <>
      {maps.map(({ drawing, ...key }) => (
        <figure key={key.name}>
          <Plot drawing={drawing} label={`${title}, as a heat map of ${key.name}`} />
          <figcaption class="legend">
            <Ramp {...key} />
          </figcaption>
        </figure>
      ))}
    </>
  );
}
