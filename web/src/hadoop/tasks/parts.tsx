/** Small things that the cards of tasks share. */
import { change } from "../../core/place";
import type { Split } from "../records";
import { linkInSource } from "../source";

const TONES = new Map([
  ["RUNNING", "running"],
  ["COMMIT_PENDING", "running"],
  ["SUCCEEDED", "good"],
  ["FAILED", "bad"],
  ["ERROR", "bad"],
  ["LOST", "bad"],
  ["UNHEALTHY", "bad"],
]);

export function wordsOf(state = "unknown"): string {
  return String(state).toLowerCase().replaceAll("_", " ");
}

export function StateBadge({ state, tone }: { state?: string; tone?: string }) {
  return <span class={`badge ${tone ?? TONES.get(state ?? "") ?? ""}`}>{wordsOf(state)}</span>;
}

/** Rounded down, so that only what is done has 100%. */
export function percentOf(share: number | undefined): string {
  return Number.isFinite(share) ? `${Math.floor(100 * Number(share) + 1e-9)}%` : "–";
}

export function Progress({ label, share }: { label: string; share?: number }) {
  return <progress aria-label={label} value={Number.isFinite(share) ? share : 0} />;
}

export function Facts({ facts }: { facts: Record<string, string | undefined> }) {
  return (
    <dl class="task-facts">
      {Object.entries(facts).map(
        ([name, text]) =>
          text &&
          text !== "–" && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{text}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function chooseTask(task: string | undefined): void {
  change({ task });
}

export function linkToBlock({ file }: Split, block: string | undefined): string {
  return linkInSource("hdfs", { path: file, block });
}
