/** A job's tasks, in any order. Only the rows that are in sight exist. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { naturally } from "../../core/answer";
import { amountOf } from "../../core/units";
import { Card } from "../../parts/panel";
import { Notice } from "../../parts/states";
import { pixels } from "../pixels";
import { chooseTask, linkToBlock, Progress, percentOf, StateBadge } from "./parts";
import { shortId, type TaskStanding } from "./standings";
import { remarksOn, type Trait } from "./traits";

const ROW_HEIGHT = 30;
const ROWS_IN_SIGHT = 13;
const SPARE_ROWS = 4;

interface Column {
  name: string;
  isNumber?: boolean;
  /** What it is sorted by. Those with none come last either way. */
  value: (task: TaskStanding) => number | string | undefined;
  cell: (task: TaskStanding, hasCursor: boolean) => ComponentChildren;
}

function measure(name: "elapsed" | "input" | "output", units: string): Column {
  const value = ({ lead }: TaskStanding) => lead?.[name];
  return { name, isNumber: true, value, cell: (task) => amountOf(value(task), units) };
}

function progressOf({ record }: TaskStanding): number | undefined {
  return record.state === "SUCCEEDED" ? 1 : record.progress;
}

function remarkBadges({ attempts }: TaskStanding) {
  const remarks = remarksOn(attempts).filter(({ trait }) => trait.tone);
  if (!remarks.length) return null;
  return (
    <p title={remarks.map(({ words }) => words).join(", ")}>
      {remarks.map(({ trait, words }) => (
        <span key={trait.name} class={`badge ${trait.tone}`}>
          {words}
        </span>
      ))}
    </p>
  );
}

function blockLink({ key, record: { split } }: TaskStanding, hasCursor: boolean) {
  if (!split?.file) return null;
  const href = linkToBlock(split, split.blocks?.[0]);
  return (
    <a
      href={href}
      tabIndex={hasCursor ? 0 : -1}
      title={`The input of ${shortId(key)}, in ${split.file}`}
    >
      HDFS →
    </a>
  );
}

const COLUMNS: Column[] = [
  {
    name: "task",
    value: ({ number, record }) => number + (record.type === "reduce" ? 2 ** 31 : 0),
    cell: ({ key }) => shortId(key),
  },
  {
    name: "state",
    value: ({ record }) => record.state,
    cell: ({ record }) => <StateBadge state={record.state} />,
  },
  {
    name: "progress",
    value: progressOf,
    cell: (task) => (
      <>
        <Progress label="Progress" share={progressOf(task)} /> {percentOf(progressOf(task))}
      </>
    ),
  },
  {
    name: "node",
    value: ({ lead }) => lead?.record.node,
    cell: ({ lead }) => <span title={lead?.record.node}>{lead?.record.node}</span>,
  },
  measure("elapsed", "s"),
  measure("input", "B"),
  measure("output", "B"),
  { name: "remarks", value: ({ attempts }) => -attempts.length, cell: remarkBadges },
  { name: "block", value: ({ record }) => record.split?.blocks?.[0], cell: blockLink },
];

interface Order {
  column: Column;
  isDescending: boolean;
}

function sorted(tasks: TaskStanding[], order?: Order): TaskStanding[] {
  if (!order) return tasks;
  const sign = order.isDescending ? -1 : 1;
  const pairs = tasks.map((task) => ({ task, value: order.column.value(task) ?? NaN }));
  const known = pairs.filter(({ value }) => !Number.isNaN(value));
  known.sort(({ value: a }, { value: b }) => {
    if (a === b) return 0;
    return sign * (typeof a === "number" ? a - Number(b) : naturally(a, String(b)));
  });
  return [...known, ...pairs.filter(({ value }) => Number.isNaN(value))].map(({ task }) => task);
}

function Header({ order, onOrder }: { order?: Order; onOrder: (order: Order) => void }) {
  const direction = order?.isDescending ? "descending" : "ascending";
  const sortBy = (column: Column) => {
    const isDescending = column === order?.column ? !order.isDescending : column.isNumber;
    onOrder({ column, isDescending: Boolean(isDescending) });
  };
  return (
    <thead>
      <tr aria-rowindex={1}>
        {COLUMNS.map((column) => (
          <th
            key={column.name}
            class={`${column.name} ${column.isNumber ? "number" : ""}`}
            aria-sort={column === order?.column ? direction : undefined}
          >
            <button type="button" onClick={() => sortBy(column)}>
              {column.name}
            </button>
          </th>
        ))}
      </tr>
    </thead>
  );
}

const KEY_STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -ROWS_IN_SIGHT,
  PageDown: ROWS_IN_SIGHT,
  Home: -Infinity,
  End: Infinity,
};

function Grid({ tasks, chosen }: { tasks: TaskStanding[]; chosen?: string }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [order, setOrder] = useState<Order>();
  const [top, setTop] = useState(0);
  const [cursor, setCursor] = useState(chosen);
  const rows = useMemo(() => sorted(tasks, order), [tasks, order]);
  const indexOf = (task?: string) => rows.findIndex(({ key }) => key === task);
  const first = Math.max(Math.min(top, rows.length - ROWS_IN_SIGHT) - SPARE_ROWS, 0);
  const shown = rows.slice(first, first + ROWS_IN_SIGHT + 2 * SPARE_ROWS);

  function moveTo(index: number): void {
    const box = scroller.current;
    if (!box || index < 0) return;
    setCursor(rows[index]?.key);
    const least = (index + 2) * ROW_HEIGHT - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, least), index * ROW_HEIGHT);
  }
  useLayoutEffect(() => moveTo(indexOf(chosen)), [chosen]);
  useLayoutEffect(() => order && scroller.current?.scrollTo(0, 0), [order]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget) return;
    const step = KEY_STEPS[event.key];
    if (step) moveTo(Math.min(Math.max(indexOf(cursor) + step, 0), rows.length - 1));
    else if (cursor && (event.key === "Enter" || event.key === " ")) chooseTask(cursor);
    else return;
    event.preventDefault();
  }

  function onClick({ target }: MouseEvent): void {
    const hit = target instanceof Element ? target.closest("a, tr") : null;
    if (hit?.id) chooseTask(hit.id);
  }

  return (
    <div
      ref={scroller}
      class="task-list"
      style={{ "--row": `${ROW_HEIGHT}px`, "--rows": ROWS_IN_SIGHT + 1 }}
      onScroll={(event) => setTop(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}
    >
      <div
        style={pixels({ height: (rows.length + 1) * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT })}
      >
        <table
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: as ARIA has a grid
          role="grid"
          aria-label="Tasks"
          aria-rowcount={rows.length + 1}
          aria-activedescendant={cursor}
          tabIndex={0}
          onKeyDown={onKeyDown}
          onClick={onClick}
        >
          <Header order={order} onOrder={setOrder} />
          <tbody>
            {shown.map((task, i) => (
              <tr
                key={task.key}
                id={task.key}
                class={task.key === cursor ? "cursor" : undefined}
                aria-rowindex={first + i + 2}
                aria-selected={task.key === chosen}
              >
                {COLUMNS.map(({ name, isNumber, cell }) => (
                  <td key={name} class={`${name} ${isNumber ? "number" : ""}`}>
                    {cell(task, task.key === cursor)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

export function TaskList(props: { tasks: TaskStanding[]; only?: Trait; chosen?: string }) {
  const { tasks: all, only, chosen } = props;
  const tasks = useMemo(
    () => (only ? all.filter(({ attempts }) => attempts.some(only.has)) : all),
    [all, only],
  );
  const count = only
    ? `${amountOf(tasks.length)} of ${amountOf(all.length)}: ${only.label}`
    : amountOf(all.length);
  return (
    <Card title="Tasks" actions={<small>{count}</small>}>
      {tasks.length ? <Grid {...{ tasks, chosen }} /> : <Notice title="There are none." />}
    </Card>
  );
}
