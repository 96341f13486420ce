/** Finding one's way among an answer's columns. */
import type { Answer, Cell, Column, Row } from "./api";

export interface Field extends Column {
  index: number;
}

export function fieldsOf(answer: Answer): Field[] {
  return answer.columns.map((column, index) => ({ ...column, index }));
}

export function isNumeric({ type }: Column): boolean {
  return type === "number" || type === "integer";
}

/** The time that its rows are at, what else they are about, and what was measured. */
export function rolesOf(answer: Answer) {
  const fields = fieldsOf(answer);
  const times = fields.filter((field) => field.type === "time");
  const time = times.find((field) => field.key) ?? times[0];
  const measures = fields.filter((field) => isNumeric(field) && !field.key);
  const keys = fields.filter((field) => field.key && field !== time);
  return { time, keys, measures };
}

export function cellOf(answer: Answer, row: Row | undefined, name: string): Cell {
  return row?.[answer.columns.findIndex((column) => column.name === name)] ?? null;
}

export function numberAt(row: Row, { index }: Field): number | null {
  const cell = row[index];
  return typeof cell === "number" ? cell : null;
}

/** The least and the greatest number in those columns; both 0 if there is none. */
export function boundsOf(rows: Row[], fields: Field[]): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const row of rows) {
    for (const field of fields) {
      least = Math.min(least, numberAt(row, field) ?? least);
      most = Math.max(most, numberAt(row, field) ?? most);
    }
  }
  return least <= most ? [least, most] : [0, 0];
}

export function grouped<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Puts `node9` before `node10`. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

export function compareRows(a: Row, b: Row, fields: Field[]): number {
  return fields.reduce((order, { index }) => order || compareCells(a[index], b[index]), 0);
}

/** As the server sorts: numbers inside names in numeric order, and missing cells last. */
export function compareCells(a: Cell | undefined, b: Cell | undefined): number {
  if (a == null || b == null) return Number(a == null) - Number(b == null);
  return typeof a === "number" && typeof b === "number" ? a - b : naturally(`${a}`, `${b}`);
}
