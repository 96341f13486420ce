/** The time picker. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { latest } from "../core/age";
import { change, type Params } from "../core/place";
import { ALL_TIME } from "../core/question";
import { type Scene, useScene } from "../core/scene";
import { instantOf, isoOf, rangeOf, spanOf, stretched, wallTime } from "../core/time";
import { Icon, IconButton } from "./icon";

const PERIODS = new Map([
  ["15m", "15 minutes"],
  ["1h", "hour"],
  ["6h", "6 hours"],
  ["24h", "24 hours"],
  ["7d", "7 days"],
  ["30d", "30 days"],
  ["365d", "365 days"],
]);

function edgeText(edge: string | undefined, zone: string): string {
  const time = instantOf(edge ?? "", zone);
  return Number.isNaN(time) ? (edge ?? "") : wallTime(time, zone);
}

function rangeText({ range: { from, to }, zone, place }: Scene): string {
  if (!from && !to) return place.params.has("job") ? "The whole job" : "All the data";
  if (from?.startsWith("-") && to === "now")
    return `Last ${PERIODS.get(from.slice(1)) ?? from.slice(1)}`;
  const [start = "", end = ""] = [from, to].map((edge) => edgeText(edge, zone).replace(/:00$/, ""));
  if (!start || !end || to === "now") return start ? `From ${start}` : `Until ${end}`;
  return `${start} to ${start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end}`;
}

function Edges({ onChoose }: { onChoose: (changes: Params) => void }) {
  const { range, zone } = useScene();
  const [isBackwards, setBackwards] = useState(false);
  const zones = new Set(["UTC", Intl.DateTimeFormat().resolvedOptions().timeZone, zone]);

  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const [from = 0, to = 0] = ["from", "to"].map((edge) => instantOf(`${form.get(edge)}`, zone));
    const text = (time: number) => (Number.isNaN(time) ? null : isoOf(time));
    if (from >= to) setBackwards(true);
    else onChoose({ from: text(from) ?? ALL_TIME, to: text(to) });
  }

  return (
    <form onSubmit={onSubmit}>
      {(["from", "to"] as const).map((edge) => (
        <label key={edge + zone}>
          {edge === "from" ? "From" : "To"}
          <input
            type="datetime-local"
            step="1"
            name={edge}
            defaultValue={edgeText(range[edge], zone).replace(" ", "T")}
          />
        </label>
      ))}
      <label>
        Time zone
        <select
          value={zone}
          onChange={({ currentTarget: { value } }) =>
            change({ timezone: value === "UTC" ? null : value })
          }
        >
          {[...zones].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      {isBackwards && <p role="alert">The end must come after the start.</p>}
      <button type="submit" class="primary">
        Apply
      </button>
    </form>
  );
}

function Menu({ onChoose }: { onChoose: (changes: Params) => void }) {
  const { past, place } = useScene();
  return (
    <>
      <div class="presets">
        {past && <p>Up to the end of the data</p>}
        {[...PERIODS].map(([period, words]) => (
          <button
            key={period}
            type="button"
            onClick={() => onChoose({ to: null, ...latest(period, past) })}
          >
            Last {words}
          </button>
        ))}
        <button type="button" onClick={() => onChoose({ from: ALL_TIME, to: null })}>
          {place.params.has("job") ? "The whole job" : "All the data"}
        </button>
      </div>
      <Edges onChoose={onChoose} />
    </>
  );
}

export function RangePicker() {
  const scene = useScene();
  const { range, zone } = scene;
  const [isOpen, setOpen] = useState(false);
  const whole = useRef<HTMLDivElement>(null);
  const opener = useRef<HTMLButtonElement>(null);

  function close(): void {
    setOpen(false);
    opener.current?.focus();
  }

  useLayoutEffect(() => {
    if (!isOpen) return;
    const control = new AbortController();
    const leave = ({ target }: Event) => whole.current?.contains(target as Node) || setOpen(false);
    addEventListener("pointerdown", leave, control);
    addEventListener("focusin", leave, control);
    addEventListener("keydown", ({ key }) => key === "Escape" && close(), control);
    return () => control.abort();
  }, [isOpen]);

  const span = spanOf(range, zone);
  const shift = (halves: number) =>
    span &&
    (() => {
      const by = (halves * (span[1] - span[0])) / 2;
      change(rangeOf([span[0] + by, span[1] + by]));
    });
  return (
    <div class="range" ref={whole}>
      <IconButton icon="earlier" label="Earlier" onClick={shift(-1)} />
      <button
        ref={opener}
        type="button"
        title="Range of time"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Icon name="clock" />
        {rangeText(scene)} <small>{zone}</small>
      </button>
      {isOpen && (
        <div class="menu">
          <Menu
            onChoose={(changes) => {
              change(changes);
              close();
            }}
          />
        </div>
      )}
      <IconButton icon="later" label="Later" onClick={shift(1)} />
      <IconButton
        icon="wider"
        label="Zoom out"
        onClick={span && (() => change(rangeOf(stretched(span, 2))))}
      />
    </div>
  );
}
