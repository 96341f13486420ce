/** A copy of the server's board, kept by the viewer's rule of docs/hadoop-traces.md. */
import { useLayoutEffect, useMemo } from "preact/hooks";
import { type Fault, get, mayPass, type Refusal } from "../core/api";
import { onRefresh } from "../core/remote";
import { Store, useStore } from "../core/store";
import type { Span } from "../core/time";
import type { Kind, Records } from "./records";
import { moment, type Source } from "./source";

type Maps = { readonly [K in Kind]: ReadonlyMap<string, Records[K]> };

/** A kind's map is replaced when it changes, and only then. So is a record. */
export interface Board extends Maps {
  /** Empty until the first reply. */
  epoch: string;
  version: number;
  /** The server's time, or the moment shown of a recording. */
  now: number;
  /** A recording's first and last moments. */
  span?: Span;
  notes: string[];
  /** Why the latest request failed. The records are then from before. */
  fault?: Fault;
}

interface Reply {
  epoch: string;
  at_version: number;
  since: number;
  now: number;
  changes: [kind: string, key: string, record: object | null][];
  first?: number;
  last?: number;
  notes?: string[];
}

const POLL_MS = 1000;
/** A request that has had no reply by then is taken to be lost. The next is given twice as long. */
const PATIENCE_MS = 30_000;

const NO_RECORDS: Maps = {
  status: new Map(),
  datanode: new Map(),
  nodemanager: new Map(),
  file: new Map(),
  block: new Map(),
  job: new Map(),
  task: new Map(),
  attempt: new Map(),
  site: new Map(),
};
const EMPTY: Board = { ...NO_RECORDS, epoch: "", version: 0, now: 0, notes: [] };

function changed(maps: Maps, changes: Reply["changes"]): Partial<Maps> {
  const copies: Record<string, Map<string, object>> = {};
  for (const [kind, key, record] of changes) {
    if (!Object.hasOwn(NO_RECORDS, kind)) continue;
    copies[kind] ??= new Map<string, object>(maps[kind as Kind]);
    if (record) copies[kind].set(key, record);
    else copies[kind].delete(key);
  }
  return copies;
}

/** Undefined if the reply is late, or builds on one that never came. */
function taken(held: Board, reply: Reply): Board | undefined {
  const { epoch, at_version: version, since, now, first, last, notes = [] } = reply;
  const span: Span | undefined = first != null && last != null ? [first, last] : undefined;
  const about = { epoch, version, now, span, notes, fault: undefined };
  const isSameBoard = epoch === held.epoch;
  if (isSameBoard && version === held.version) return { ...held, ...about };
  if (isSameBoard ? version < held.version || since > held.version : since > 0) return undefined;
  const base = since > 0 ? held : EMPTY;
  return { ...base, ...changed(base, reply.changes), ...about };
}

export function within(time: number, [first, last]: Span): number {
  return Math.min(Math.max(time, first), last);
}

/** Whether a recording has nothing more to give for that moment. */
function isSettled({ span, now, fault }: Board, at = Infinity): boolean {
  if (fault) return !mayPass(fault);
  return !span || now === within(at, span);
}

/** It has one request out at most, so all the moments of a scrub that pass meanwhile cost one. */
class Follower {
  readonly board = new Store(EMPTY);
  private request?: AbortController;
  private timer?: number;
  private patience = PATIENCE_MS;
  private isFollowing = false;

  constructor(
    private readonly source: Source,
    private readonly kinds: string,
  ) {}

  /** Gives the function that stops it. */
  start(): () => void {
    const { cluster, recording } = this.source;
    const ask = () => this.ask();
    const unwatchers = [onRefresh(ask), ...(recording ? [moment.watch(ask)] : [])];
    document.addEventListener("visibilitychange", ask);
    this.isFollowing = Boolean(cluster ?? recording);
    ask();
    return () => {
      this.isFollowing = false;
      this.request?.abort();
      document.removeEventListener("visibilitychange", ask);
      for (const unwatch of unwatchers) unwatch();
    };
  }

  private async ask(): Promise<void> {
    if (this.request || !this.isFollowing || document.hidden) return;
    const request = new AbortController();
    const at = moment.get();
    this.request = request;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => request.abort(), this.patience);
    const held = this.board.get();
    const next = await this.fetch(held, at, request.signal)
      .then((reply) => taken(held, reply))
      .catch((fault: Refusal): Board => ({ ...held, fault }));
    clearTimeout(this.timer);
    this.request = undefined;
    this.patience = request.signal.aborted ? 2 * this.patience : PATIENCE_MS;
    if (next) this.board.set(next);

    if (at !== moment.get()) this.ask();
    else if (!(this.source.recording && next && isSettled(next, at)))
      this.timer = setTimeout(() => this.ask(), POLL_MS);
  }

  private fetch(held: Board, at: number | undefined, signal: AbortSignal): Promise<Reply> {
    const { cluster, recording } = this.source;
    const position = held.epoch ? { epoch: held.epoch, held: String(held.version) } : {};
    const params = { kinds: this.kinds, ...position };
    return recording
      ? get("hadoop/replay", { recording, at: at?.toString(), ...params }, signal)
      : get("hadoop/board", { cluster: cluster?.name, ...params }, signal);
  }
}

/** Follows those kinds, and `status`, while the tab is in sight. The other maps stay empty. */
export function useBoard(source: Source, kinds: Kind[]): Board {
  const wanted = [...new Set(["status", ...kinds])].join();
  const follower = useMemo(
    () => new Follower(source, wanted),
    [source.cluster?.name, source.recording, wanted],
  );
  useLayoutEffect(() => follower.start(), [follower]);
  return useStore(follower.board);
}
