/** The kinds of chart that a panel can name. */
import type { ComponentType } from "preact";
import { rolesOf } from "../core/answer";
import type { Answer } from "../core/api";
import type { ChartProps } from "./chart";
import { Figures } from "./figures";
import { Heatmap } from "./heatmap";
import { Lines } from "./lines";
import { Racks } from "./racks";
import { rowsByKeys } from "./series";
import { Bars, Table } from "./table";

interface Kind {
  name: string;
  label: string;
  Chart: ComponentType<ChartProps>;
  fits: (roles: ReturnType<typeof rolesOf>, answer: Answer) => boolean;
}

const KINDS: Kind[] = [
  {
    name: "figures",
    label: "Figures",
    Chart: Figures,
    fits: (_, { columns, rows }) => rows.length === 1 && !columns.some(({ key }) => key),
  },
  {
    name: "lines",
    label: "Lines",
    Chart: Lines,
    fits: ({ time, measures }) => Boolean(time && measures.length),
  },
  {
    name: "heatmap",
    label: "Heat map",
    Chart: Heatmap,
    fits: ({ time, keys, measures }) => Boolean(time && keys.length && measures.length),
  },
  { name: "bars", label: "Bars", Chart: Bars, fits: ({ measures }) => measures.length > 0 },
  {
    name: "racks",
    label: "Racks",
    Chart: Racks,
    fits: ({ keys, measures }) => keys.at(-1)?.name === "rack" && measures.length > 0,
  },
  { name: "table", label: "Table", Chart: Table, fits: () => true },
];

/** Those of the named kinds that can draw the answer, or else the table. */
export function kindsFor(answer: Answer, names: string[]): Kind[] {
  const roles = rolesOf(answer);
  const fitting = (name: string) =>
    KINDS.filter((kind) => kind.name === name && kind.fits(roles, answer));
  const kinds = [...new Set(names)].flatMap(fitting);
  return kinds.length ? kinds : fitting("table");
}

/** Beyond this, lines can no longer be told apart by colour. */
const FEW_SERIES = 10;

/** The kinds that suit an answer that names none, the best first. */
export function suggestCharts(answer: Answer): string[] {
  const { time, keys } = rolesOf(answer);
  if (!time?.key) return keys.length ? ["bars", "racks", "table"] : ["figures"];
  return rowsByKeys(answer, keys).length > FEW_SERIES ? ["heatmap", "lines"] : ["lines", "heatmap"];
}
