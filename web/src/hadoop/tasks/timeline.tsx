/** All of a job's attempts, by node and time. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Span } from "../../core/time";
import { amountOf } from "../../core/units";
import { IconButton } from "../../parts/icon";
import { Card } from "../../parts/panel";
import { Notice } from "../../parts/states";
import { Switch } from "../../parts/switch";
import { pixels } from "../pixels";
import { useCanvas } from "./canvas";
import { distanceTo, type Layout, layoutOf, MOST_HEIGHT, nearestIn, type Row } from "./lanes";
import { Legend, type Sample } from "./legend";
import { chooseTask, wordsOf } from "./parts";
import { AXIS_HEIGHT, LABEL_WIDTH, paintTimeline, type Scenery, Sight } from "./scenery";
import { type AttemptStanding, phasesOf, secondsOf, shortId } from "./standings";
import { remarksOn } from "./traits";
import { useZoom, type Zoom } from "./zoom";

const LEAST_DRAG_PX = 6;
const REACH_PX = 6;
const ROW_CHOICES = [
  { name: "compact", label: "Compact" },
  { name: "tall", label: "Tall" },
];
const SAMPLES: Sample[] = [
  { label: "data-local map", kind: "data_local" },
  { label: "rack-local", kind: "rack_local" },
  { label: "remote", kind: "remote" },
  { label: "not known", kind: "map" },
  { label: "sort", kind: "data_local", phase: "sort" },
  ...["shuffle", "merge", "reduce"].map((phase) => ({ label: phase, kind: "reduce", phase })),
  ...["speculative", "straggler", "failed", "killed"].map((mark) => ({ label: mark, mark })),
];

interface Spot {
  attempt: AttemptStanding;
  row: Row;
}

function spotOf({ rows }: Layout, isIt: (attempt: AttemptStanding) => boolean): Spot | undefined {
  for (const row of rows) {
    const attempt = row.attempts.find(isIt);
    if (attempt) return { attempt, row };
  }
  return undefined;
}

function spotAt(sight: Sight, x: number, y: number): Spot | undefined {
  if (x < LABEL_WIDTH - REACH_PX || y < AXIS_HEIGHT) return undefined;
  const { rows, rowHeight } = sight.layout;
  const row = rows.findLast(({ top }) => sight.yOf(top) <= y);
  const attempt = nearestIn(row, sight.timeAt(x));
  if (!row || !attempt || y > sight.yOf(row.top) + rowHeight) return undefined;
  const isNear = distanceTo(attempt, sight.timeAt(x)) <= REACH_PX * sight.msPerPixel;
  return isNear ? { attempt, row } : undefined;
}

/** Where a key leads from there, if it is one that moves. */
function spotAfter({ rows }: Layout, { attempt, row }: Spot, key: string): Spot | undefined {
  const along = (index: number) => ({ row, attempt: row.attempts[index] ?? attempt });
  const across = (step: number) => {
    const next = rows[rows.indexOf(row) + step] ?? row;
    return { row: next, attempt: nearestIn(next, (attempt.start + attempt.end) / 2) ?? attempt };
  };
  const moves: Record<string, () => Spot> = {
    ArrowLeft: () => along(row.attempts.indexOf(attempt) - 1),
    ArrowRight: () => along(row.attempts.indexOf(attempt) + 1),
    Home: () => along(0),
    End: () => along(row.attempts.length - 1),
    ArrowUp: () => across(-1),
    ArrowDown: () => across(1),
  };
  return moves[key]?.();
}

function Readout({ sight, spot, width }: { sight: Sight; spot: Spot; width: number }) {
  const { attempt } = spot;
  const { record } = attempt;
  const box = sight.boxOf(attempt, spot.row.top);
  const [left, right] = [Math.max(box.x, LABEL_WIDTH), Math.min(box.x + box.width, width)];
  const remarks = remarksOn([attempt]).map(({ words }) => words);
  const middle = (left + right) / 2;
  return (
    <>
      <i
        class="ring"
        style={pixels({ left, top: box.y, width: right - left, height: box.height })}
      />
      <div
        class={middle > width / 2 ? "readout left" : "readout"}
        style={pixels({ left: middle, top: box.y + box.height + 6 })}
      >
        <p>
          <strong>{shortId(attempt.key)}</strong> {record.node && `on ${record.node}`}{" "}
          <b>{amountOf(attempt.elapsed, "s")}</b>
        </p>
        <p class="about">{[...new Set([wordsOf(record.state), ...remarks])].join(", ")} </p>
        {phasesOf(attempt)
          .filter(({ name }) => name)
          .map((phase, i) => (
            <p key={i}>
              {phase.name} <b>{amountOf(secondsOf(phase), "s")} </b>
            </p>
          ))}
      </div>
    </>
  );
}

function Plot({ layout, zoom, scenery }: { layout: Layout; zoom: Zoom; scenery: Scenery }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [scroll, setScroll] = useState(0);
  const [pointed, point] = useState<string>();
  const [drag, setDrag] = useState<[from: number, to: number]>();
  const room = Math.min(layout.height, MOST_HEIGHT);
  const sightOf = (width: number) =>
    new Sight(layout, zoom.span, Math.min(scroll, layout.height - room), width);
  const { ref, width } = useCanvas(
    AXIS_HEIGHT + room,
    (brush) => paintTimeline(brush, sightOf(brush.width), scenery),
    [layout, scroll, ...zoom.span, ...Object.values(scenery)],
  );
  const sight = sightOf(width);
  const spot = pointed ? spotOf(layout, ({ key }) => key === pointed) : undefined;
  const isDragging = drag && Math.abs(drag[1] - drag[0]) >= LEAST_DRAG_PX;
  const [from, to] = zoom.span;
  const chosenSpot = () => spotOf(layout, ({ record }) => record.task === scenery.task);

  function reveal({ attempt, row }: Spot): void {
    if (attempt.end < from || attempt.start > to) zoom.pan(attempt.start - (from + to) / 2);
    if (row.top < scroll || row.top + layout.rowHeight > scroll + room)
      scroller.current?.scrollTo(0, row.top - room / 2);
  }

  useLayoutEffect(() => {
    const chosen = chosenSpot();
    if (chosen && spot?.attempt.record.task !== scenery.task) reveal(chosen);
  }, [scenery.task]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const about = spot && Math.min(Math.max(spot.attempt.end, from), to);
    const next = spot
      ? spotAfter(layout, spot, event.key)
      : event.key.startsWith("Arrow") && (chosenSpot() ?? spotOf(layout, Boolean));
    if (next) {
      point(next.attempt.key);
      reveal(next);
    } else if (event.key === "Enter" && spot) chooseTask(spot.attempt.record.task);
    else if (event.key === "+" || event.key === "=") zoom.scale(0.5, about);
    else if (event.key === "-") zoom.scale(2, about);
    else if (event.key === "0") zoom.show(undefined);
    else if (event.key === "Escape") point(undefined);
    else return;
    event.preventDefault();
  }

  function onPointerDown({ button, pointerId, offsetX }: PointerEvent): void {
    if (button) return;
    ref.current?.setPointerCapture(pointerId);
    setDrag([offsetX, offsetX]);
  }

  function onPointerMove({ offsetX, offsetY }: PointerEvent): void {
    if (drag) setDrag([drag[0], Math.min(Math.max(offsetX, LABEL_WIDTH), width)]);
    else point(spotAt(sight, offsetX, offsetY)?.attempt.key);
  }

  function onPointerUp({ offsetX, offsetY }: PointerEvent): void {
    const clicked = spotAt(sight, offsetX, offsetY);
    if (isDragging) zoom.show([sight.timeAt(Math.min(...drag)), sight.timeAt(Math.max(...drag))]);
    else if (drag && clicked) chooseTask(clicked.attempt.record.task);
    setDrag(undefined);
  }

  /** A pinch comes as a wheel with Control. The plain wheel is left to scroll. */
  function onWheel(event: WheelEvent): void {
    const { ctrlKey, deltaX, deltaY, offsetX } = event;
    if (ctrlKey) zoom.scale(2 ** (deltaY / 200), sight.timeAt(offsetX));
    else if (zoom.isZoomed && Math.abs(deltaX) > Math.abs(deltaY))
      zoom.pan(deltaX * sight.msPerPixel);
    else return;
    event.preventDefault();
  }

  return (
    <div
      class={spot ? "attempts leads" : "attempts"}
      role="application"
      aria-label="Attempts by node. The arrows choose one, and Enter opens its task"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it has keys of its own
      tabIndex={0}
      onKeyDown={onKeyDown}
      onBlur={() => point(undefined)}
    >
      <div
        ref={scroller}
        class="lanes"
        tabIndex={-1}
        style={pixels({ height: AXIS_HEIGHT + room })}
        onScroll={(event) => setScroll(event.currentTarget.scrollTop)}
      >
        <div style={pixels({ height: AXIS_HEIGHT + layout.height })}>
          <canvas
            ref={ref}
            {...{ onPointerDown, onPointerMove, onPointerUp, onWheel }}
            onPointerCancel={() => setDrag(undefined)}
            onPointerLeave={() => point(undefined)}
          />
        </div>
      </div>
      {isDragging && (
        <i
          class="swept"
          style={pixels({ left: Math.min(...drag), width: Math.abs(drag[1] - drag[0]) })}
        />
      )}
      <div aria-live="polite">{spot && !isDragging && <Readout {...{ sight, spot, width }} />}</div>
    </div>
  );
}

export function Timeline(props: { attempts: AttemptStanding[]; whole: Span; scenery: Scenery }) {
  const { attempts, whole, scenery } = props;
  const [rows, setRows] = useState("compact");
  const layout = useMemo(() => layoutOf(attempts, rows === "tall"), [attempts, rows]);
  const zoom = useZoom(whole);
  const length = zoom.span[1] - zoom.span[0];
  const ifZoomed = (action: () => void) => (zoom.isZoomed ? action : undefined);
  const actions = (
    <>
      {layout.height > MOST_HEIGHT && <small>{amountOf(layout.lanes.length)} nodes</small>}
      {layout.isCrowded && (
        <Switch label="Rows" choices={ROW_CHOICES} chosen={rows} onChoose={setRows} />
      )}
      <IconButton icon="earlier" label="Earlier" onClick={ifZoomed(() => zoom.pan(-length / 2))} />
      <IconButton icon="closer" label="Zoom in" onClick={() => zoom.scale(0.5)} />
      <IconButton icon="wider" label="Zoom out" onClick={ifZoomed(() => zoom.scale(2))} />
      <IconButton icon="later" label="Later" onClick={ifZoomed(() => zoom.pan(length / 2))} />
      <button
        type="button"
        class="plain"
        disabled={!zoom.isZoomed}
        onClick={() => zoom.show(undefined)}
      >
        Whole job
      </button>
    </>
  );
  return (
    <Card title="Attempts by node" isWide actions={actions}>
      {layout.rows.length ? (
        <Plot {...{ layout, zoom, scenery }} />
      ) : (
        <Notice title="No attempt has started." />
      )}
      <Legend samples={SAMPLES} />
    </Card>
  );
}
