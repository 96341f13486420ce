/** Putting a question together. The planner says which choices still have an answer. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Choices, get } from "../core/api";
import { change } from "../core/place";
import { EACH_SAMPLE, partsOf, type Question, testOf } from "../core/question";
import { useRemote } from "../core/remote";
import { useScene } from "../core/scene";
import { IconButton } from "./icon";
import { type Option, Picker } from "./picker";
import { optionOf, Setting, useMembers } from "./settings";

const RELATIONS = { "=": "is", "!=": "is not", "~": "is like" };
const PERIODS = [EACH_SAMPLE, "1m", "5m", "15m", "1h", "6h", "day", "week", "month"];

function Line({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <fieldset aria-label={label}>
      <b>{label}</b>
      <div>{children}</div>
    </fieldset>
  );
}

function Chip(props: { text: string; onRemove: () => void; children?: ComponentChildren }) {
  return (
    <span class="chip">
      {props.children ?? <span>{props.text}</span>}
      <IconButton icon="close" label={`Remove ${props.text}`} onClick={props.onRemove} />
    </span>
  );
}

function ValueEditor(props: { value: string; choices?: Choices; onEdit: (value: string) => void }) {
  const { value, choices, onEdit } = props;
  const { alias, body, units } = partsOf(value);
  const bodies = new Set([body, ...(choices?.summaries[body] ?? [])]);
  const edit = (newBody: string, newUnits: string) =>
    onEdit(`${alias}${newBody}${newUnits && `:${newUnits}`}`);
  const summarise = (newBody: string) =>
    edit(newBody, /^(count|coverage)\(/.test(newBody) ? "" : units);
  return (
    <>
      {alias && <span>{alias}</span>}
      <select
        aria-label={`Summary of ${body}`}
        value={body}
        onChange={(event) => summarise(event.currentTarget.value)}
      >
        {[...bodies].map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
      <Picker
        label={`Units of ${body}`}
        placeholder="units"
        value={units}
        onPick={(text) => edit(body, text)}
      />
    </>
  );
}

function TestEditor({ name, onDone }: { name: string; onDone: (test: string) => void }) {
  const [relation, setRelation] = useState("=");
  return (
    <>
      <span>{name}</span>
      <select
        aria-label="Relation"
        value={relation}
        onChange={(event) => setRelation(event.currentTarget.value)}
      >
        {Object.entries(RELATIONS).map(([sign, words]) => (
          <option key={sign} value={sign}>
            {words}
          </option>
        ))}
      </select>
      <Picker
        label={`Which ${name}`}
        placeholder="choose or type"
        takesFocus
        {...useMembers(name)}
        onPick={(members) => onDone(testOf(name, members, relation))}
      />
    </>
  );
}

export function Builder({ question, columns }: { question: Question; columns: string[] }) {
  const { options, place } = useScene();
  const [tested, setTested] = useState<string | null>(null);
  const { value, by = [], where = [], every, using } = question;
  const base = { value, by, where: [...where, ...options.where], using };
  const ask = (signal: AbortSignal) => get<Choices>("choices", base, signal);
  const choices = useRemote(base, ask, { refreshes: false });
  const offering = (pick: (choices: Choices) => Option[]) => ({
    source: base,
    load: async (signal: AbortSignal) =>
      pick((!choices.isLoading && choices.value) || (await ask(signal))),
    completes: true,
  });
  const named = (names: string[]) => names.map((text) => ({ text }));

  // A sort or a test of the answer may name the column that goes.
  const setValues = (values: string[]) => change({ value: values, sort: null, having: null });
  const setBy = (names: string[]) =>
    change({ by: names, sort: null, every: names.includes("time") ? every : null });
  function addTest(test: string): void {
    const isWhole = /[=<>~]/.test(test);
    setTested(isWhole ? null : test);
    if (isWhole) change({ where: [...where, test] });
  }

  return (
    <section class="card wide builder" aria-label="Question">
      <Line label="Show">
        {value.map((each, i) => (
          <Chip key={i} text={each} onRemove={() => setValues(value.toSpliced(i, 1))}>
            <ValueEditor
              value={each}
              choices={choices.value}
              onEdit={(edited) => setValues(value.with(i, edited))}
            />
          </Chip>
        ))}
        <Picker
          label="Add a value"
          placeholder="Add a value…"
          {...offering(({ values }) => values.map(optionOf))}
          onPick={(picked) => change({ value: [...value, picked] })}
        />
      </Line>
      <Line label="By">
        {by.map((name, i) => (
          <Chip key={name} text={name} onRemove={() => setBy(by.toSpliced(i, 1))} />
        ))}
        <Picker
          label="Add a dimension"
          placeholder="Add a dimension…"
          {...offering((offered) => named(offered.by))}
          onPick={(name) => change({ by: [...by, name] })}
        />
      </Line>
      <Line label="Where">
        {where.map((test, i) => (
          <Chip key={test} text={test} onRemove={() => change({ where: where.toSpliced(i, 1) })} />
        ))}
        {tested && (
          <Chip text={`the test of ${tested}`} onRemove={() => setTested(null)}>
            <TestEditor key={tested} name={tested} onDone={addTest} />
          </Chip>
        )}
        <Picker
          label="Add a test"
          placeholder="Add a test, or type power>400"
          {...offering((offered) => named(offered.where))}
          onPick={addTest}
        />
      </Line>
      <Line label="Options">
        {by.includes("time") && (
          <Setting name="every" placeholder="fitted" load={async () => named(PERIODS)} />
        )}
        <Setting
          name="sort"
          placeholder="by keys"
          source={columns}
          load={async () => named(columns.flatMap((name) => [`-${name}`, name]))}
        />
        <Setting name="limit" placeholder="none" />
        {["having", "using", "max-gap"].map(
          (name) => place.params.has(name) && <Setting key={name} name={name} />,
        )}
        <label class="check" title="Keeps what reaches no member of a dimension, such as idle time">
          <input
            type="checkbox"
            checked={place.params.has("unmatched")}
            onChange={(event) => change({ unmatched: event.currentTarget.checked ? "true" : null })}
          />
          keep unmatched
        </label>
      </Line>
    </section>
  );
}
