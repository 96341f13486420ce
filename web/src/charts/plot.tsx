/** What the charts over time share: uPlot with its axes, a readout, zooming, and the keyboard. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { change, go } from "../core/place";
import { useScene } from "../core/scene";
import { DAY, MINUTE, rangeOf, type Span, stretched, wallTime } from "../core/time";

export interface Readout {
  time: number;
  lines: { label: string; text: string; colour?: string }[];
  /** Where a click leads. */
  link?: string;
}

/** A new one draws the chart afresh. */
export interface Drawing {
  span: Span;
  height: number;
  data: uPlot.AlignedData;
  series: uPlot.Series[];
  yScale: uPlot.Scale;
  yAxis: uPlot.Axis;
  bands?: uPlot.Band[];
  paint?: (plot: uPlot) => void;
  /** How many places the up and down keys stop at. */
  levels: number;
  read: (plot: uPlot, left: number, top: number) => Readout | undefined;
}

const FONT = "12px Inter, system-ui, sans-serif";
const LEAST_DRAG_PX = 6;

/** The date is under the first tick and each midnight. */
function tickTexts(ticks: number[], step: number, zone: string): string[] {
  const walls = ticks.map((tick) => wallTime(tick, zone).split(" "));
  return walls.map(([date = "", clock = ""], i) => {
    if (step >= DAY) return date;
    const time = step >= MINUTE ? clock.slice(0, 5) : clock;
    return date === walls[i - 1]?.[0] ? time : `${time}\n${date}`;
  });
}

function widthOfTexts(plot: uPlot, texts: string[] | null): number {
  plot.ctx.save();
  plot.ctx.font = FONT;
  const width = Math.max(24, ...(texts ?? []).map((text) => plot.ctx.measureText(text).width));
  plot.ctx.restore();
  return Math.ceil(width) + 12;
}

function optionsFor(drawing: Drawing, host: HTMLElement, zone: string): uPlot.Options {
  const colour = (name: string) => getComputedStyle(host).getPropertyValue(name);
  const axis: uPlot.Axis = {
    font: FONT,
    labelFont: FONT,
    stroke: colour("--quiet"),
    grid: { stroke: colour("--grid"), width: 1 },
    ticks: { show: false },
  };
  return {
    width: host.clientWidth,
    height: drawing.height,
    ms: 1,
    tzDate: (time) => uPlot.tzDate(new Date(time), zone),
    padding: [10, 28, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: LEAST_DRAG_PX } },
    scales: { x: { range: drawing.span }, y: drawing.yScale },
    series: [{}, ...drawing.series],
    bands: drawing.bands,
    axes: [
      {
        ...axis,
        size: 44,
        gap: 9,
        space: 80,
        values: (_plot, ticks, _axis, _space, step) => tickTexts(ticks, step, zone),
      },
      { ...axis, size: widthOfTexts, labelSize: drawing.yAxis.label ? 18 : 0, ...drawing.yAxis },
    ],
  };
}

function readoutOf(plot: uPlot, drawing: Drawing): Readout | undefined {
  const { left = -1, top = -1 } = plot.cursor;
  return left < 0 ? undefined : drawing.read(plot, left, top);
}

function zoomTo(span: Span): void {
  change(rangeOf(span));
}

/** Says whether it knew the key. */
function steer(plot: uPlot, drawing: Drawing, { key, shiftKey }: KeyboardEvent): boolean {
  const { clientWidth: width, clientHeight: height } = plot.over;
  const last = plot.data[0].length - 1;
  const { idx, left = -1, top = -1 } = plot.cursor;
  const [at, rise] = [left < 0 ? last : (idx ?? last), height / drawing.levels];
  const y = top < 0 ? rise / 2 : top;
  const moveTo = (index: number, wantedTop: number) => {
    const x = plot.valToPos(plot.data[0][Math.min(Math.max(index, 0), last)] ?? 0, "x");
    plot.setCursor({
      left: Math.min(Math.max(x + 0.01, 0), width),
      top: Math.min(Math.max(wantedTop, rise / 2), height - rise / 2),
    });
  };
  const stride = left < 0 ? 0 : shiftKey ? 10 : 1;
  const middle = left < 0 ? (drawing.span[0] + drawing.span[1]) / 2 : plot.posToVal(left, "x");
  const quarter = (drawing.span[1] - drawing.span[0]) / 4;
  const actions: Record<string, () => void> = {
    ArrowLeft: () => moveTo(at - stride, y),
    ArrowRight: () => moveTo(at + stride, y),
    ArrowUp: () => moveTo(at, y - rise * stride),
    ArrowDown: () => moveTo(at, y + rise * stride),
    Home: () => moveTo(0, y),
    End: () => moveTo(last, y),
    "+": () => zoomTo([middle - quarter, middle + quarter]),
    "-": () => zoomTo(stretched(drawing.span, 2)),
  };
  actions[key]?.();
  return key in actions;
}

export function Plot({ drawing, label }: { drawing: Drawing; label: string }) {
  const { zone } = useScene();
  const host = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const [shown, show] = useState<Readout & { x: number; isOnRight: boolean }>();

  useLayoutEffect(() => {
    const element = host.current;
    if (!element) return;
    const setCursor = (own: uPlot) => {
      const { left = 0 } = own.cursor;
      const readout = readoutOf(own, drawing);
      const isOnRight = left > own.over.clientWidth / 2;
      show(readout && { ...readout, x: left + own.over.offsetLeft, isOnRight });
    };
    const setSelect = (own: uPlot) => {
      const { left, width } = own.select;
      if (width < LEAST_DRAG_PX) return;
      zoomTo([own.posToVal(left, "x"), own.posToVal(left + width, "x")]);
      own.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    };
    const draw = drawing.paint ? [drawing.paint] : [];
    const hooks = { setCursor: [setCursor], setSelect: [setSelect], draw };
    const made = new uPlot({ ...optionsFor(drawing, element, zone), hooks }, drawing.data, element);
    const sizes = new ResizeObserver(() => {
      if (element.clientWidth !== made.width)
        made.setSize({ width: element.clientWidth, height: drawing.height });
    });
    sizes.observe(element);
    plot.current = made;
    return () => {
      sizes.disconnect();
      made.destroy();
      show(undefined);
    };
  }, [drawing, zone]);

  function follow(): void {
    const link = plot.current && readoutOf(plot.current, drawing)?.link;
    if (link) go(link);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!plot.current || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") follow();
    if (steer(plot.current, drawing, event)) event.preventDefault();
  }

  return (
    <div
      class={shown?.link ? "plot leads" : "plot"}
      role="application"
      aria-label={`${label}. Arrow keys read it, and plus and minus zoom.`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys, as its role says
      tabIndex={0}
      onKeyDown={onKeyDown}
      onClick={follow}
      onBlur={() => plot.current?.setCursor({ left: -10, top: -10 })}
    >
      <div ref={host} style={{ height: `${drawing.height}px` }} />
      <div aria-live="polite">
        {shown && (
          <div
            class={shown.isOnRight ? "readout left" : "readout"}
            style={{ left: `${shown.x}px` }}
          >
            <time>{wallTime(shown.time, zone)}</time>
            {shown.lines.map(({ label, text, colour }) => (
              <p key={label}>
                <i style={{ background: colour ?? "none" }} />
                <span>{label}</span> <b>{text}</b>
              </p>
            ))}
          </div>
        )}
      </div>
    </div>
  );
}
