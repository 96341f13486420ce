/** An answer of one row, as a figure for each column. */
import { fieldsOf } from "../core/answer";
import { scaleOf } from "../core/units";
import { CellText } from "../parts/cell";
import type { ChartProps } from "./chart";

export function Figures({ answer }: ChartProps) {
  const [row = []] = answer.rows;
  return (
    <dl class="figures">
      {fieldsOf(answer).map((field) => (
        <div key={field.index} class={field.type}>
          <dt>{field.name.replaceAll("_", " ")}</dt>
          <dd>
            <CellText {...{ answer, row, field }} number={scaleOf([row], [field]).text} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
