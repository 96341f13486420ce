/** The boxes above a view. Each edits one parameter of the address. */
import { type Choices, get, type Offer } from "../core/api";
import { membersOf } from "../core/asking";
import { change } from "../core/place";
import { useScene } from "../core/scene";
import { type Option, Picker } from "./picker";

export function optionOf({ name, kind, units }: Offer): Option {
  return { text: name, detail: units ?? kind };
}

interface Props {
  name: string;
  placeholder?: string | null;
  about?: string | null;
  source?: unknown;
  load?: (signal: AbortSignal) => Promise<Option[]>;
}

export function Setting({ name, placeholder, about, ...list }: Props) {
  const { place } = useScene();
  return (
    <div class="setting" title={about ?? undefined}>
      <span aria-hidden="true">{name}</span>
      <Picker
        {...list}
        label={name}
        value={place.params.get(name) ?? ""}
        placeholder={placeholder ?? undefined}
        onPick={(text) => change({ [name]: text })}
      />
    </div>
  );
}

export function useMembers(name: string) {
  const { options } = useScene();
  const load = async (signal: AbortSignal) =>
    (await membersOf(name, options, signal)).map((text) => ({ text }));
  return { source: [name, options], load };
}

/** For members of a place or a label, if the centre has it. */
export function Filter({ name, about }: Pick<Props, "name" | "about">) {
  const { centre, place } = useScene();
  const members = useMembers(name);
  const isOfUse = centre.offers.has(name) && !centre.caller.scope.startsWith(`read:${name}=`);
  if (!isOfUse && !place.params.has(name)) return null;
  return <Setting name={name} about={about} placeholder="any" {...members} />;
}

/** For a sampled measure that can be asked by those dimensions, beneath those tests. */
export function Measure({ by, where, ...props }: Props & { by?: string[]; where?: string[] }) {
  async function load(signal: AbortSignal): Promise<Option[]> {
    const question = { by: [...new Set(by).add("time")], where };
    const { values } = await get<Choices>("choices", question, signal);
    return values.filter(({ kind }) => kind === "gauge").map(optionOf);
  }
  return <Setting {...props} source={[by, where]} load={load} />;
}
