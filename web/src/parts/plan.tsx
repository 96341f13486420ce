/** A plan as a diagram, from the words of `racklens explain`. */
import { Graph, layout } from "@dagrejs/dagre";
import { useMemo } from "preact/hooks";

const BOX_WIDTH = 196;
const LINE_HEIGHT = 15;
const LINE_LETTERS = 29;
const PADDING = 8;
/** A wide plan shrinks this far to fit, and then scrolls. */
const LEAST_SCALE = 0.7;

type Point = { x: number; y: number };

function wrapped(text: string): string[] {
  const line = new RegExp(`\\S.{0,${LINE_LETTERS - 1}}(?=\\s|$)|\\S{${LINE_LETTERS}}`, "g");
  return text.match(line) ?? [];
}

function stepsOf(words: string) {
  const lines = words
    .slice(words.lastIndexOf("\nSteps\n"))
    .matchAll(/^ {2}(s\d+) +((?:s\d+ +)*)(.*)/gm);
  return [...lines].map(([, id = "", inputs = "", text = ""]) => ({
    id,
    inputs: inputs.match(/s\d+/g) ?? [],
    lines: wrapped(text),
  }));
}

/** Straight at its ends, and rounded at each bend. */
function pathOf(points: Point[]): string {
  const parts = points.map(({ x, y }, i) => {
    const next = points[i + 1];
    if (i === 0 || !next) return `${i ? "L" : "M"}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return parts.join("");
}

function diagramOf(words: string) {
  const steps = stepsOf(words);
  const graph = new Graph();
  graph.setGraph({ ranksep: 26, nodesep: 20, marginx: 2, marginy: 2 });
  for (const { id, inputs, lines } of steps) {
    graph.setNode(id, { width: BOX_WIDTH, height: lines.length * LINE_HEIGHT + 2 * PADDING });
    for (const input of inputs) graph.setEdge(input, id, {});
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    size: {
      viewBox: `0 0 ${width} ${height}`,
      style: { maxWidth: `${width}px`, minWidth: `${width * LEAST_SCALE}px` },
    },
    boxes: steps.map((step) => ({ ...step, box: graph.node(step.id) })),
    arrows: graph.edges().map((edge) => pathOf(graph.edge(edge).points)),
  };
}

export function Plan({ words }: { words: string }) {
  const { size, boxes, arrows } = useMemo(() => diagramOf(words), [words]);
  const outline = words.slice(0, words.indexOf("\n\n")).split("\n");
  return (
    <>
      <ul class="notes">
        {outline.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keys scroll it */}
      <div class="scrolls" tabIndex={0}>
        <svg class="plan" {...size} aria-label="The steps of the plan">
          <marker id="head" refX="6" refY="3.5" markerWidth="7" markerHeight="7" orient="auto">
            <polygon points="0 0 7 3.5 0 7" />
          </marker>
          {arrows.map((path) => (
            <path key={path} d={path} marker-end="url(#head)" />
          ))}
          {boxes.map(({ id, lines, box: { x, y, height } }, i) => (
            <g
              key={id}
              class={
                i === boxes.length - 1
                  ? "last"
                  : lines[0]?.startsWith("read ")
                    ? "reads"
                    : undefined
              }
              transform={`translate(${x} ${y - height / 2})`}
            >
              <rect x={-BOX_WIDTH / 2} width={BOX_WIDTH} height={height} rx="6" />
              <text y={PADDING - 3}>
                {lines.map((line) => (
                  <tspan key={line} x="0" dy={LINE_HEIGHT}>
                    {line}{" "}
                  </tspan>
                ))}
              </text>
            </g>
          ))}
        </svg>
      </div>
    </>
  );
}
