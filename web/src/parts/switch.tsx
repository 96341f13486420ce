interface Props {
  label: string;
  choices: { name: string; label: string }[];
  chosen?: string;
  onChoose: (name: string) => void;
}

/** One of a few. With nothing to choose between, it is not shown. */
export function Switch({ label, choices, chosen, onChoose }: Props) {
  if (choices.length < 2) return null;
  return (
    <fieldset class="switch" aria-label={label}>
      {choices.map(({ name, label }) => (
        <button
          key={name}
          type="button"
          aria-pressed={name === chosen}
          onClick={() => onChoose(name)}
        >
          {label}
        </button>
      ))}
    </fieldset>
  );
}
