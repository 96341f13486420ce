/** The tree of files. Only the rows in sight exist, so the focus stays on the tree itself. */
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { Icon } from "../../parts/icon";
import { sentence } from "../../parts/states";
import { pixels } from "../pixels";
import type { Browsing, Row } from "./browsing";
import type { Listing } from "./folders";
import { nameOf, parentOf } from "./paths";
import { useScrolling } from "./scrolling";
import { countText, sizeText } from "./words";

const ROW_PX = 26;
const INDENT_PX = 14;
const SPARE_ROWS = 8;

interface Props {
  browsing: Browsing;
  path: string;
  /** The one that awaits a move. */
  cut?: string;
  onChoose: (path: string) => void;
  /** For the keys that the tree has no use for. */
  onKey?: (event: KeyboardEvent) => void;
}

function restText(listing?: Listing): string {
  if (!listing) return "Loading…";
  if (listing.fault) return sentence(listing.fault.message);
  return listing.remaining ? `${countText(listing.remaining)} more…` : "Empty";
}

export function Tree({ browsing, path, cut, onChoose, onKey }: Props) {
  const { rows, open, listings, toggle, extend } = browsing;
  const { box, top, height, reveal } = useScrolling();
  const chosen = useMemo(() => rows.findIndex((row) => row.entry.path === path), [rows, path]);
  const first = Math.max(Math.floor(top / ROW_PX) - SPARE_ROWS, 0);
  const shown = rows.slice(first, Math.ceil((top + height) / ROW_PX) + SPARE_ROWS);

  useLayoutEffect(() => {
    if (chosen >= 0) reveal(chosen * ROW_PX, ROW_PX);
  }, [path, chosen >= 0]);

  useEffect(() => {
    for (const { entry, isRest } of shown) {
      const listing = listings.get(entry.path);
      if (isRest && (!listing || (listing.remaining && !listing.fault))) extend(entry.path);
    }
  });

  function step(by: number): void {
    let to = Math.min(Math.max(chosen + by, 0), rows.length - 1);
    while (rows[to]?.isRest) to += Math.sign(by);
    const row = rows[to] ?? rows.findLast(({ isRest }) => !isRest);
    if (row) onChoose(row.entry.path);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const isFolder = rows[chosen]?.entry.type === "folder";
    const screen = Math.floor(height / ROW_PX);
    const moves: Record<string, () => void> = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      PageDown: () => step(screen),
      PageUp: () => step(-screen),
      Home: () => step(-rows.length),
      End: () => step(rows.length),
      ArrowRight: () => isFolder && (open.has(path) ? step(1) : toggle(path)),
      ArrowLeft: () => (isFolder && open.has(path) ? toggle(path) : onChoose(parentOf(path))),
      Enter: () => isFolder && toggle(path),
    };
    const move = event.altKey ? undefined : moves[event.key];
    if (move) event.preventDefault();
    (move ?? onKey)?.(event);
  }

  function onClick({ target }: MouseEvent): void {
    const item = (target as Element).closest<HTMLElement>("[data-row]");
    const entry = rows[Number(item?.dataset.row)]?.entry;
    if (!entry) return;
    const isToggle = entry.path === path || (target as Element).closest(".twist");
    if (entry.type === "folder") toggle(entry.path, isToggle ? undefined : true);
    onChoose(entry.path);
  }

  function drawn({ entry, depth, position, peers, isRest }: Row, index: number) {
    const style = pixels({ top: index * ROW_PX, paddingLeft: depth * INDENT_PX });
    const isFolder = entry.type === "folder";
    if (isRest) {
      const listing = listings.get(entry.path);
      const text = restText(listing);
      return (
        <p key={`${entry.path}//`} class={listing?.fault && "bad"} style={style} title={text}>
          <span>{text}</span>
        </p>
      );
    }
    return (
      // biome-ignore lint/a11y/useFocusableInteractive: the tree names it by aria-activedescendant
      <div
        key={entry.path}
        id={`file-${index}`}
        role="treeitem"
        class={entry.path === cut ? "cut" : undefined}
        style={style}
        title={entry.path}
        data-row={index}
        aria-label={nameOf(entry.path)}
        aria-level={depth + 1}
        aria-posinset={position}
        aria-setsize={peers}
        aria-selected={index === chosen}
        aria-expanded={isFolder ? open.has(entry.path) : undefined}
      >
        <i class="twist">{isFolder && <Icon name="later" />}</i>
        <Icon name={isFolder ? "folder" : "file"} />
        <span>{nameOf(entry.path)}</span>
        <small>
          {isFolder ? entry.children && countText(entry.children) : sizeText(entry.length)}
        </small>
      </div>
    );
  }

  return (
    <div
      ref={box}
      class="tree"
      role="tree"
      tabIndex={0}
      aria-label="Files"
      aria-activedescendant={shown[chosen - first] && `file-${chosen}`}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      <div style={pixels({ height: rows.length * ROW_PX })}>
        {shown.map((row, i) => drawn(row, first + i))}
      </div>
    </div>
  );
}
