/** A text box over a list of options, which is fetched when it is first opened. */
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useRemote } from "../core/remote";
import { sentence } from "./states";

export interface Option {
  text: string;
  detail?: string;
}

interface Props {
  label: string;
  /** With none, the box empties after each pick. */
  value?: string;
  placeholder?: string;
  /** The options are fetched again when this changes, as JSON. */
  source?: unknown;
  load?: (signal: AbortSignal) => Promise<Option[]>;
  /** Enter takes the first option that matches, and not the text as typed. */
  completes?: boolean;
  takesFocus?: boolean;
  onPick: (text: string) => void;
}

const MOST_SHOWN = 100;

function matching(options: Option[], typed: string): Option[] {
  const wanted = typed.trim().toLowerCase();
  const place = ({ text }: Option) => text.toLowerCase().indexOf(wanted);
  const found = options.filter((option) => place(option) >= 0);
  return found.sort((a, b) => Math.sign(place(a)) - Math.sign(place(b)));
}

export function Picker(props: Props) {
  const { label, value, placeholder, source, load, completes, takesFocus, onPick } = props;
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string | null>(null);
  const [isOpen, setOpen] = useState(false);
  const [pointed, setActive] = useState(-1);
  const [isWanted, setWanted] = useState(false);
  const remote = useRemote(
    isWanted && [source],
    async (signal) => (isWanted && load ? load(signal) : []),
    { refreshes: false },
  );
  const found = remote.isLoading ? [] : matching(remote.value ?? [], typed ?? "");
  const shown = found.slice(0, MOST_SHOWN);
  const active = completes && typed ? Math.max(pointed, 0) : pointed;
  const isListed = isOpen && Boolean(load);

  useLayoutEffect(() => {
    if (takesFocus) input.current?.focus();
  }, [takesFocus]);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);

  function open(): void {
    setWanted(true);
    setOpen(true);
  }

  function close(picked?: string | null): void {
    setOpen(false);
    setTyped(null);
    setActive(-1);
    if (typeof picked === "string" && picked !== (value ?? "")) onPick(picked);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      open();
      setActive(Math.max(Math.min(active + step, shown.length - 1), -1));
    } else if (event.key === "Enter") {
      close(shown[active]?.text ?? typed?.trim());
    } else if (event.key === "Escape") {
      close();
    } else {
      return;
    }
    event.preventDefault();
  }

  const status = remote.fault
    ? sentence(remote.fault.message)
    : remote.isLoading
      ? "Loading…"
      : found.length > shown.length
        ? `${found.length - shown.length} more. Type to narrow them.`
        : !found.length && (typed ? "Enter takes it as typed." : "Nothing to offer.");
  return (
    <div class="picker">
      <input
        ref={input}
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={isListed}
        aria-controls={id}
        aria-activedescendant={shown[active] && `${id}-${active}`}
        autocomplete="off"
        spellcheck={false}
        placeholder={placeholder}
        value={typed ?? value ?? ""}
        onFocus={(event) => {
          event.currentTarget.select();
          open();
        }}
        onClick={open}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setActive(-1);
          open();
        }}
        onKeyDown={onKeyDown}
        onBlur={() => {
          setWanted(false);
          close(value === undefined ? null : typed?.trim());
        }}
      />
      {isListed && (
        <div
          class="options"
          id={id}
          role="listbox"
          aria-label={label}
          aria-busy={remote.isLoading}
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
        >
          {shown.map(({ text, detail }, i) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the text box keeps the focus, and the keys
            <div
              key={text}
              id={`${id}-${i}`}
              role="option"
              tabIndex={-1}
              aria-selected={i === active}
              onClick={() => close(text)}
            >
              <span>{text}</span> <small>{detail}</small>
            </div>
          ))}
          {status && <p>{status}</p>}
        </div>
      )}
    </div>
  );
}
