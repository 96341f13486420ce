/** Where a cell leads: from the system to a job, and from a job to a node. */
import { cellOf, type Field } from "../core/answer";
import type { Answer, Row } from "../core/api";
import { linkTo, type Params } from "../core/place";
import type { Range } from "../core/time";

/** A dimension, and the view that takes its member as a parameter. */
const VIEWS = new Map([
  ["job", "job"],
  ["node", "node"],
  ["rack", "nodes"],
  ["user", "jobs"],
  ["account", "jobs"],
]);

/** A job opens on its whole run. All else keeps the address's range, unless it is given one. */
export function linkOf(column: string, member: string, more: Params = {}): string | undefined {
  const dimension = column.endsWith("_node") ? "node" : column;
  const view = VIEWS.get(dimension);
  const wholeRun = view === "job" ? { from: null, to: null } : {};
  return view && linkTo(view, { [dimension]: member, ...more, ...wholeRun });
}

/** For the last of those fields that leads anywhere. */
export function linkOfRow(answer: Answer, row: Row, fields: Field[], range?: Range) {
  const cluster = cellOf(answer, row, "cluster");
  const more = cluster ? { ...range, cluster: `${cluster}` } : range;
  const links = fields.map(({ name, index }) => {
    const member = row[index];
    return typeof member === "string" && member ? linkOf(name, member, more) : undefined;
  });
  return links.findLast(Boolean);
}
