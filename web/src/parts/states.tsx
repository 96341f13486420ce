/** What stands in for an answer: while it is awaited, when it is empty, and when it fails. */
import type { ComponentChildren } from "preact";
import { type Fault, isUnanswerable, mayPass } from "../core/api";
import { linkWith } from "../core/place";
import { ALL_TIME } from "../core/question";
import { type Remote, refresh } from "../core/remote";
import { useScene } from "../core/scene";

export function sentence(text: string): string {
  const start = /^[a-z]+ /.test(text) ? text.charAt(0).toUpperCase() : text.charAt(0);
  return `${start}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;
}

export function Notice({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="notice">
      <p>
        <b>{title}</b>
      </p>
      {children}
    </div>
  );
}

export function Problem({ fault, isStale }: { fault: Fault; isStale?: boolean }) {
  return (
    <div class={isUnanswerable(fault) ? "problem mild" : "problem"} role="alert">
      <p>
        <b>{sentence(fault.message)}</b> {fault.hint && sentence(fault.hint)}{" "}
        {isStale && "What is shown is from before."}
      </p>
      {mayPass(fault) && (
        <button type="button" onClick={refresh}>
          Try again
        </button>
      )}
    </div>
  );
}

export function NoRows() {
  const { range } = useScene();
  if (!range.from && !range.to) return <Notice title="Nothing matches." />;
  return (
    <Notice title="Nothing matches in this range of time.">
      <a href={linkWith({ from: ALL_TIME, to: null })}>Look at all the data</a>
    </Notice>
  );
}

/** An earlier value stays, dimmed, until the next has come. */
export function Awaited<T>(props: {
  remote: Remote<T>;
  children: (value: T) => ComponentChildren;
}) {
  const { value, fault, isLoading } = props.remote;
  return (
    <div class="awaited" aria-busy={isLoading}>
      {fault && <Problem fault={fault} isStale={value !== undefined} />}
      {value !== undefined && props.children(value)}
      {value === undefined && isLoading && <p class="loading">Loading…</p>}
    </div>
  );
}
