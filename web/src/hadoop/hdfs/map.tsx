/** A lane of squares for each DataNode, on one canvas that stays put while the lanes scroll. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { linkWith } from "../../core/place";
import { useStore } from "../../core/store";
import { theme } from "../../core/theme";
import { pixels } from "../pixels";
import type { DataNode } from "../records";
import { cornerOf, gridFor, type Lane, NOWHERE, squareAt } from "./lanes";
import { MARKS } from "./marks";
import { Capacity, Health } from "./nodes";
import type { Placed } from "./order";
import { INSET_PX, type Picture, paint, speakerOf } from "./paint";
import { useScrolling } from "./scrolling";
import { counted, countText, sizeText } from "./words";

const LABEL_PX = 240;
/** It cuts a lane in half, which shows that there are more. */
const TALLEST_PX = 370;

function LaneLabel({ lane, node }: { lane: Lane; node?: DataNode }) {
  const isNode = lane.node !== NOWHERE;
  const [shown, all] = [lane.members.length, node?.blocks ?? 0];
  const facts = [
    shown < all ? `${countText(shown)} of ${counted(all, "block")}` : counted(shown, "block"),
    node?.remaining !== undefined && `${sizeText(node.remaining)} free`,
  ];
  const text = facts.filter(Boolean).join(" · ");
  return (
    <div>
      <a href={linkWith({ node: lane.node })} title={[lane.node, node?.rack].join(" ")}>
        {isNode ? lane.node : "On no DataNode"}
      </a>
      {isNode && <Health node={node} />}
      {node && <Capacity of={node} />}
      <small title={text}>{text}</small>
    </div>
  );
}

function Tip({ placed: { key, block, grade }, others }: { placed: Placed; others: number }) {
  return (
    <>
      <b>blk_{key}</b> {MARKS[grade]?.label.toLowerCase()}
      <p>{block.file}</p>
      <p>
        {sizeText(block.length)} at offset {countText(block.offset)}
      </p>
      <p>{block.replicas?.join(", ")}</p>
      {others > 0 && <small>and {counted(others, "more block")} in this square</small>}
    </>
  );
}

interface Props {
  picture: Picture;
  nodes: ReadonlyMap<string, DataNode>;
  /** Said after what a square is. */
  note?: string;
  onChoose: (placed: Placed) => void;
}

export function BlockMap({ picture, nodes, note, onChoose }: Props) {
  const { blocks, lanes, chosen, current } = picture;
  const { box, top, width: whole, reveal } = useScrolling();
  const canvas = useRef<HTMLCanvasElement>(null);
  const shade = useStore(theme);
  const left = Math.min(LABEL_PX, whole / 2);
  const width = whole - left;
  const grid = useMemo(() => gridFor(lanes, width - 2 * INSET_PX, TALLEST_PX), [lanes, width]);
  const height = Math.min(lanes.length * grid.laneHeight, TALLEST_PX);
  const [pointer, setPointer] = useState<[x: number, y: number]>();
  // A block is in several lanes. The keys move within the one that was last used.
  const lastLane = useRef(0);

  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, picture, grid, { top, width, height }, shade);
  }, [blocks, lanes, chosen, current, grid, top, shade]);

  function cursor(): [lane: number, member: number] {
    const holds = (lane?: Lane) => lane?.members.includes(current);
    const lane = holds(lanes[lastLane.current]) ? lastLane.current : lanes.findIndex(holds);
    return [lane, lanes[lane]?.members.indexOf(current) ?? -1];
  }

  function show(lane: number, member: number): void {
    if (lanes.length > 1) reveal(lane * grid.laneHeight, grid.laneHeight);
    reveal(cornerOf(grid, lane, member)[1], grid.pitch);
  }

  useLayoutEffect(() => {
    const [lane, member] = cursor();
    if (lane >= 0 && width) show(lane, member);
  }, [blocks[current]?.key, lanes.length, width]);

  function choose(lane: number, member: number): void {
    const placed = blocks[lanes[lane]?.members[member] ?? -1];
    if (!placed) return;
    lastLane.current = lane;
    show(lane, member);
    onChoose(placed);
  }

  function found(x: number, y: number) {
    const [at, first] = squareAt(grid, x - INSET_PX, y + top);
    const lane = lanes[at];
    if (!lane || first < 0) return undefined;
    const member = speakerOf(picture, lane, first, grid.run);
    const placed = blocks[lane.members[member] ?? -1];
    const others = Math.min(grid.run, lane.members.length - first) - 1;
    return placed && { lane: at, member, placed, others };
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== box.current || event.altKey) return;
    const [lane, member] = cursor();
    const stride = event.shiftKey ? grid.columns * grid.run : 1;
    const hasBlocks = (each: Lane) => each.members.length > 0;
    const moves: Record<string, [lane: number, member: number]> = {
      ArrowRight: [lane, member + stride],
      ArrowLeft: [lane, member - stride],
      ArrowDown: [lanes.findIndex((each, i) => i > lane && hasBlocks(each)), member],
      ArrowUp: [lanes.findLastIndex((each, i) => i < lane && hasBlocks(each)), member],
      Home: [lane, 0],
      End: [lane, blocks.length],
    };
    const move = moves[event.key];
    if (!move) return;
    event.preventDefault();
    const [to, wanted] = lane < 0 ? [lanes.findIndex(hasBlocks), 0] : move;
    choose(to, Math.min(Math.max(wanted, 0), (lanes[to]?.members.length ?? 0) - 1));
  }

  const first = Math.floor(top / grid.laneHeight);
  const pointed = pointer && found(...pointer);
  return (
    <figure class="block-map">
      <div
        ref={box}
        style={pixels({ height })}
        role="application"
        aria-label="Blocks by DataNode"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div style={pixels({ height: lanes.length * grid.laneHeight })}>
          <ul>
            {lanes.slice(first, Math.ceil((top + height) / grid.laneHeight)).map((lane, i) => (
              <li
                key={lane.node}
                style={pixels({
                  top: (first + i) * grid.laneHeight,
                  height: grid.laneHeight,
                  paddingRight: width,
                })}
              >
                <LaneLabel lane={lane} node={nodes.get(lane.node)} />
              </li>
            ))}
          </ul>
          <canvas
            ref={canvas}
            style={pixels({ marginLeft: left, width, height })}
            class={pointed && "leads"}
            onMouseMove={(event) => setPointer([event.offsetX, event.offsetY])}
            onMouseLeave={() => setPointer(undefined)}
            onClick={(event) => {
              const square = found(event.offsetX, event.offsetY);
              if (square) choose(square.lane, square.member);
            }}
          />
        </div>
      </div>
      {pointer && pointed && (
        <div
          class={left + pointer[0] > whole / 2 ? "readout left" : "readout"}
          role="tooltip"
          style={pixels({ left: left + pointer[0], top: pointer[1] + 12 })}
        >
          <Tip {...pointed} />
        </div>
      )}
      <figcaption class="legend">
        {grid.run > 1
          ? `A square is ${countText(grid.run)} blocks, and shows the gravest. Choose a DataNode to see each.`
          : "A square is one replica."}{" "}
        {note}
      </figcaption>
    </figure>
  );
}
