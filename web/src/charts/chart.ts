import type { Answer, Panel } from "../core/api";
import type { Span } from "../core/time";

export interface ChartProps {
  title: string;
  answer: Answer;
  every?: string | null;
  /** The range that was asked for, if it has both edges. */
  span?: Span;
  /** The other panels of its report. */
  beside?: Panel[];
}
