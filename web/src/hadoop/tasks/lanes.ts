/** The timeline's layout: a lane for each node, with as many rows as it ran attempts at once. */
import { grouped, naturally } from "../../core/answer";
import type { AttemptStanding } from "./standings";

export interface Row {
  /** In order of time, and none overlaps the next. */
  attempts: AttemptStanding[];
  top: number;
}

export interface Lane {
  node: string;
  rack?: string;
  rows: Row[];
  top: number;
  height: number;
}

export interface Layout {
  lanes: Lane[];
  rows: Row[];
  rowHeight: number;
  height: number;
  /** Whether the rows are too many to fit at an easy height. */
  isCrowded: boolean;
}

export const MOST_HEIGHT = 400;
const ROW_HEIGHT = { least: 3, easy: 14, most: 22 };
const LEAST_LANE_HEIGHT = 16;
const LANE_GAP = 5;

/** Each goes in the first row that is free, so that later ones never move it. */
function packed(attempts: AttemptStanding[]): Row[] {
  const rows: Row[] = [];
  for (const attempt of attempts.sort((a, b) => a.start - b.start || (a.key < b.key ? -1 : 1))) {
    const free = rows.find((row) => (row.attempts.at(-1)?.end ?? 0) <= attempt.start);
    if (free) free.attempts.push(attempt);
    else rows.push({ attempts: [attempt], top: 0 });
  }
  return rows;
}

export function layoutOf(attempts: AttemptStanding[], isTall: boolean): Layout {
  const started = attempts.filter(({ elapsed }) => !Number.isNaN(elapsed));
  const byNode = grouped(started, ({ record }) => record.node ?? "no node");
  const lanes = [...byNode]
    .map(([node, own]): Lane => {
      const rack = own.find(({ record }) => record.rack)?.record.rack;
      return { node, rack, rows: packed(own), top: 0, height: 0 };
    })
    .sort((a, b) => naturally(a.rack ?? "", b.rack ?? "") || naturally(a.node, b.node));
  const rows = lanes.flatMap((lane) => lane.rows);

  const fitting = Math.floor((MOST_HEIGHT - LANE_GAP * lanes.length) / rows.length);
  const least = isTall ? ROW_HEIGHT.easy : ROW_HEIGHT.least;
  const rowHeight = Math.min(Math.max(fitting, least), ROW_HEIGHT.most);
  let height = 0;
  for (const lane of lanes) {
    const filled = lane.rows.length * rowHeight;
    lane.top = height;
    lane.height = Math.max(filled + LANE_GAP, LEAST_LANE_HEIGHT);
    const top = height + Math.ceil((lane.height - filled) / 2);
    for (const [i, row] of lane.rows.entries()) row.top = top + i * rowHeight;
    height += lane.height;
  }
  return { lanes, rows, rowHeight, height, isCrowded: fitting < ROW_HEIGHT.easy };
}

/** How far that time is from an attempt's run. */
export function distanceTo({ start, end }: AttemptStanding, time: number): number {
  return Math.max(start - time, time - end, 0);
}

export function nearestIn(row: Row | undefined, time: number): AttemptStanding | undefined {
  return row?.attempts.reduce((a, b) => (distanceTo(b, time) < distanceTo(a, time) ? b : a));
}
