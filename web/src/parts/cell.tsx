import type { Field } from "../core/answer";
import type { Answer, Row } from "../core/api";
import { useScene } from "../core/scene";
import { wallTime } from "../core/time";
import { linkOfRow } from "./links";

const TONES = new Map([
  ...["FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL"].map((state) => [state, "bad"] as const),
  ["RUNNING", "good"],
]);

interface Props {
  answer: Answer;
  row: Row;
  field: Field;
  number: (value: number) => string;
  /** A midnight then stands for its day. */
  isDate?: boolean;
}

export function CellText({ answer, row, field, number, isDate }: Props) {
  const { zone, run } = useScene();
  const cell = row[field.index] ?? null;
  if (cell === null) return <span class="missing">–</span>;
  if (typeof cell === "number") return <span>{number(cell)}</span>;
  if (field.type === "time") {
    const text = wallTime(Date.parse(cell), zone);
    return <time dateTime={cell}>{isDate ? text.replace(" 00:00:00", "") : text}</time>;
  }
  if (field.name === "state" || field.name === "job_state")
    return <span class={`badge ${TONES.get(cell) ?? ""}`}>{cell}</span>;
  const link = linkOfRow(answer, row, [field], run);
  return link ? <a href={link}>{cell}</a> : <span>{cell}</span>;
}
