/** What is on show, as CSV for a spreadsheet, by the same rules as `racklens report`. */
import type { Answer, Cell } from "./api";
import { save } from "./save";
import { withUnits } from "./units";

function fieldOf(cell: Cell): string {
  if (typeof cell !== "string") return `${cell ?? ""}`;
  const guard = /^\s*[=+\-@]/.test(cell) ? "'" : "";
  const isPlain = cell && !guard && !/[",;\t\r\n]/.test(cell);
  return isPlain ? cell : `"${guard}${cell.replaceAll('"', '""')}"`;
}

export function saveCsv(name: string, { columns, rows }: Answer): void {
  const header = columns.map((column) => withUnits(column.name, column.units));
  // Readers skip a blank line.
  const lines = [header, ...rows].map((row) => `${row.map(fieldOf).join(",") || '""'}\n`);
  save(new Blob(lines, { type: "text/csv" }), `${name}.csv`);
}
