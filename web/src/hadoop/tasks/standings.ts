/**
 * How a job's tasks and attempts stand among their peers. The definitions are those of
 * docs/hadoop-traces.md, as src/hadoop/replay/standings.c has them. What is not known is NaN.
 */
import type { Board } from "../board";
import type { Attempt, Task, TaskType } from "../records";

export const OUTLYING_RATIO = 1.5;
const LEAST_LATENESS_S = 1;

export interface Phase {
  name: string;
  start: number;
  end: number;
}

/** In seconds and bytes. */
export interface Sizes {
  elapsed: number;
  input: number;
  output: number;
}

export interface AttemptStanding extends Sizes {
  key: string;
  record: Attempt;
  start: number;
  /** While it runs, this is now. */
  end: number;
  combined: number;
  slowness: number;
  skew: number;
  isStraggler: boolean;
  isSkewed: boolean;
}

export interface TaskStanding {
  key: string;
  /** Among those of its type. */
  number: number;
  record: Task;
  attempts: AttemptStanding[];
  /** The attempt that succeeded, or else the first that runs, or else the last. */
  lead?: AttemptStanding;
}

export interface Peers {
  tasks: TaskStanding[];
  attempts: AttemptStanding[];
  /** The medians of the attempts that have succeeded. */
  usual: Sizes;
}

export interface Standings extends Record<TaskType, Peers> {
  tasks: TaskStanding[];
  attempts: AttemptStanding[];
}

/** Ids differ only in their numbers, so the shorter is the earlier. */
export function compareIds(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : Number(a > b));
}

/** Without the job's part: `m_000007_0`. */
export function shortId(id: string): string {
  return id.replace(/^[a-z]+_\d+_\d+_/, "");
}

export function hasEnded(state: string | undefined): boolean {
  return state === "SUCCEEDED" || state === "FAILED" || state === "KILLED";
}

export function secondsOf({ start, end }: { start: number; end: number }): number {
  return Math.max(end - start, 0) / 1000;
}

/** Those that it has reached. If its record tells of none, it has one without a name. */
export function phasesOf({ record, start, end }: AttemptStanding): Phase[] {
  const names = record.type === "reduce" ? ["shuffle", "merge", "reduce"] : ["map", "sort"];
  const ends = record.type === "reduce" ? [record.shuffle_end, record.merge_end] : [record.map_end];
  const phases: Phase[] = [];
  for (const [i, name] of names.entries()) {
    const from = phases.at(-1)?.end ?? start;
    const to = ends[i];
    if (to === undefined)
      return [...phases, { name: record.phase ?? (i ? name : ""), start: from, end }];
    phases.push({ name, start: from, end: Math.min(Math.max(to, from), end) });
  }
  return phases;
}

function standingOf(key: string, record: Attempt, now: number): AttemptStanding {
  const { start = NaN, end = now, counters: counts = {} } = record;
  const isReduce = record.type === "reduce";
  const read = counts.BYTES_READ ?? counts.HDFS_BYTES_READ;
  const written = counts.BYTES_WRITTEN ?? counts.HDFS_BYTES_WRITTEN;
  const offered = isReduce ? 0 : counts.COMBINE_INPUT_RECORDS;
  return {
    key,
    record,
    start,
    end,
    elapsed: secondsOf({ start, end }),
    input: (isReduce ? counts.REDUCE_SHUFFLE_BYTES : read) ?? NaN,
    output: (isReduce ? written : (counts.MAP_OUTPUT_MATERIALIZED_BYTES ?? written)) ?? NaN,
    combined: offered ? (counts.COMBINE_OUTPUT_RECORDS ?? NaN) / offered : NaN,
    slowness: NaN,
    skew: NaN,
    isStraggler: false,
    isSkewed: false,
  };
}

function median(peers: AttemptStanding[], sizeOf: (peer: AttemptStanding) => number): number {
  const all = new Float64Array(peers.length);
  let count = 0;
  for (const peer of peers) if (!Number.isNaN(sizeOf(peer))) all[count++] = sizeOf(peer);
  const values = all.subarray(0, count).sort();
  const [below = 0, above = 0] = [values[(count - 1) >> 1], values[count >> 1]];
  return (below + above) / 2 || NaN;
}

function compareWithPeers(tasks: TaskStanding[]): Peers {
  const attempts: AttemptStanding[] = [];
  tasks.sort((a, b) => a.number - b.number);
  for (const task of tasks) {
    if (task.attempts.length > 1) task.attempts.sort((a, b) => compareIds(a.key, b.key));
    task.lead = leadOf(task.attempts);
    for (const attempt of task.attempts) attempts.push(attempt);
  }
  const peers = attempts.filter(({ record }) => record.state === "SUCCEEDED");
  const usual = {
    elapsed: median(peers, (peer) => peer.elapsed),
    input: median(peers, (peer) => peer.input),
    output: median(peers, (peer) => peer.output),
  };
  for (const each of attempts) {
    each.slowness = each.elapsed / usual.elapsed;
    each.skew = each.input / usual.input;
    each.isStraggler =
      each.slowness >= OUTLYING_RATIO && each.elapsed - usual.elapsed >= LEAST_LATENESS_S;
    each.isSkewed = each.skew >= OUTLYING_RATIO;
  }
  return { tasks, attempts, usual };
}

function leadOf(attempts: AttemptStanding[]): AttemptStanding | undefined {
  return (
    attempts.findLast(({ record }) => record.state === "SUCCEEDED") ??
    attempts.find(({ record }) => !hasEnded(record.state)) ??
    attempts.at(-1)
  );
}

export function standingsOf(board: Board, job: string, now: number): Standings {
  const byKey = new Map<string, TaskStanding>();
  function add(key: string, record: Task): TaskStanding {
    const number = Number.parseInt(key.slice(key.lastIndexOf("_") + 1), 10) || 0;
    const task = { key, number, record, attempts: [], lead: undefined };
    byKey.set(key, task);
    return task;
  }
  for (const [key, record] of board.task) if (record.job === job) add(key, record);
  for (const [key, record] of board.attempt) {
    if (record.job !== job) continue;
    const { task = key, type } = record;
    (byKey.get(task) ?? add(task, { type })).attempts.push(standingOf(key, record, now));
  }
  const all = [...byKey.values()];
  const map = compareWithPeers(all.filter(({ record }) => record.type !== "reduce"));
  const reduce = compareWithPeers(all.filter(({ record }) => record.type === "reduce"));
  return {
    map,
    reduce,
    tasks: map.tasks.concat(reduce.tasks),
    attempts: map.attempts.concat(reduce.attempts),
  };
}
