/** Rows that can be sorted, with bars in their cells or without. */
import { Fragment } from "preact";
import { useMemo, useState } from "preact/hooks";
import {
  boundsOf,
  compareCells,
  compareRows,
  type Field,
  fieldsOf,
  isNumeric,
  rolesOf,
} from "../core/answer";
import type { Answer, Row } from "../core/api";
import { DAY, lengthOf } from "../core/time";
import { scaleOf } from "../core/units";
import { CellText } from "../parts/cell";
import type { ChartProps } from "./chart";

const FIRST_ROWS = 20;
const MORE_ROWS = 200;

interface Order {
  name: string;
  isDescending: boolean;
}

function sorted(rows: Row[], field: Field | undefined, isDescending = false): Row[] {
  if (!field) return rows;
  return [...rows].sort((a, b) => {
    const [first, second] = [a[field.index], b[field.index]];
    const isReversed = isDescending && first != null && second != null;
    return isReversed ? compareCells(second, first) : compareCells(first, second);
  });
}

/** In the order of their names, the longest bars could be among the rows that are not shown. */
function firstOrder(answer: Answer): Order | undefined {
  const { keys, measures } = rolesOf(answer);
  const { rows } = answer;
  const isByName = () => rows.every((row, i) => compareRows(rows[i - 1] ?? row, row, keys) <= 0);
  if (!measures[0] || !keys.length || rows.length <= FIRST_ROWS || !isByName()) return undefined;
  return { name: measures[0].name, isDescending: true };
}

/** It starts at zero, and a negative one runs left from there. */
function Bar({ value, bounds }: { value: number; bounds: [number, number] }) {
  const [least, most] = bounds;
  const percent = (length: number) => `${(100 * length) / (most - least || 1)}%`;
  const style = {
    marginLeft: percent(Math.min(value, 0) - least),
    width: percent(Math.abs(value)),
  };
  return (
    <td class="bar">
      <i style={style} />
    </td>
  );
}

function Rows({ title, answer, every, hasBars }: ChartProps & { hasBars: boolean }) {
  const [chosen, setOrder] = useState<Order>();
  const order = useMemo(
    () => chosen ?? (hasBars ? firstOrder(answer) : undefined),
    [chosen, hasBars, answer],
  );
  const [count, setCount] = useState(FIRST_ROWS);
  const fields = useMemo(
    () =>
      fieldsOf(answer).map((field) => ({
        ...field,
        scale: scaleOf(answer.rows, [field]),
        isDate: field.type === "time" && lengthOf(every ?? "") >= DAY,
      })),
    [answer, every],
  );
  const leader = fields.find(({ name }) => name === order?.name);
  const rows = useMemo(() => sorted(answer.rows, leader, order?.isDescending), [answer, order]);

  // The bars follow the measure that the rows are sorted by.
  const { measures } = rolesOf(answer);
  const lead = measures.find(({ name }) => name === order?.name) ?? measures[0];
  const isBarred = (field: Field) =>
    field.name === lead?.name || Boolean(field.units && field.units === lead?.units);
  const barred = hasBars ? measures.filter(isBarred) : [];
  const [least, most] = boundsOf(rows, barred);
  const whole = lead?.units === "percent" ? 100 : 0;
  const bounds: [number, number] = [Math.min(least, 0), Math.max(most, whole)];
  const hasBar = ({ index }: Field) => barred.some((field) => field.index === index);

  const sortBy = ({ name, type }: Field) =>
    setOrder({ name, isDescending: name === order?.name ? !order.isDescending : type !== "text" });
  const direction = order?.isDescending ? "descending" : "ascending";
  const classOf = (field: Field) => (isNumeric(field) ? "number" : undefined);
  return (
    <>
      <div class="scrolls">
        <table aria-label={title} style={{ "--bars": barred.length, "--columns": fields.length }}>
          <thead>
            <tr>
              {fields.map((field) => (
                <Fragment key={field.index}>
                  <th class={classOf(field)} aria-sort={field === leader ? direction : undefined}>
                    <button type="button" onClick={() => sortBy(field)}>
                      {field.name}
                      {field.scale.units && <small> ({field.scale.units})</small>}
                    </button>
                  </th>
                  {hasBar(field) && <td class="bar" />}
                </Fragment>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, count).map((row, i) => (
              <tr key={i}>
                {fields.map((field) => (
                  <Fragment key={field.index}>
                    <td class={classOf(field)}>
                      <CellText
                        {...{ answer, row, field }}
                        number={field.scale.number}
                        isDate={field.isDate}
                      />
                    </td>
                    {hasBar(field) && <Bar value={Number(row[field.index])} bounds={bounds} />}
                  </Fragment>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > count && (
        <p class="more">
          {count} of {rows.length.toLocaleString("en")} rows
          <button type="button" onClick={() => setCount(count + MORE_ROWS)}>
            Show more
          </button>
        </p>
      )}
    </>
  );
}

export function Table(props: ChartProps) {
  return <Rows {...props} hasBars={false} />;
}

export function Bars(props: ChartProps) {
  return <Rows {...props} hasBars={true} />;
}
