import { useState } from "preact/hooks";
import { suggestCharts } from "../charts";
import { Table } from "../charts/table";
import { explain, query } from "../core/api";
import { fitBuckets, inScene, isOffered } from "../core/asking";
import { linkTo, paramsIn } from "../core/place";
import { commandOf, EACH_SAMPLE, partsOf, type Question, wordsOf } from "../core/question";
import { useRemote } from "../core/remote";
import { type Scene, useScene } from "../core/scene";
import { spanOf } from "../core/time";
import { Builder } from "../parts/builder";
import { Heading } from "../parts/heading";
import { Card, Notes, PanelCard } from "../parts/panel";
import { Plan } from "../parts/plan";
import { Awaited } from "../parts/states";

const OPTIONS = ["where", "having", "every", "max-gap", "using", "unmatched", "sort", "limit"];

const EXAMPLES: [string, Question][] = [
  [
    "Which applications draw the most power?",
    { value: ["power"], by: ["application"], sort: "-power" },
  ],
  [
    "How much energy did each user's jobs take?",
    { value: ["energy:kWh"], by: ["user"], sort: "-energy" },
  ],
  ["How hot has each rack been?", { value: ["heat"], by: ["time", "rack"] }],
  ["When was each node's memory fullest?", { value: ["max(memory_used)"], by: ["time", "node"] }],
  ["How many cores did each account hold?", { value: ["cores"], by: ["time", "account"] }],
];

/** A mean over buckets that nobody chose would hide peaks, so each gets its maximum beside it. */
function withPeaks(values: string[], { centre }: Scene): string[] {
  const bodies = values.map((value) => partsOf(value).body);
  return values.flatMap((value) => {
    const { body, quantity, name, units } = partsOf(value);
    const isMean =
      body === quantity && (body !== name || centre.offers.get(name)?.kind === "gauge");
    if (!isMean || bodies.includes(`max(${body})`)) return value;
    return [value, `max(${body})${units && `:${units}`}`];
  });
}

async function answerOf(asked: Question, scene: Scene, signal: AbortSignal) {
  const span = spanOf(scene.range, scene.zone);
  const [chosen] = [asked.every].flat();
  const whole = inScene(asked, scene);
  const fit =
    asked.by?.includes("time") && !chosen ? await fitBuckets(whole, scene, signal) : undefined;
  const every = fit?.every ?? (chosen === EACH_SAMPLE ? null : chosen);
  const value = fit?.mergesSamples ? withPeaks(asked.value, scene) : asked.value;
  const question = { ...whole, value, every };
  const [answer, plan] = await Promise.all([query(question, signal), explain(question, signal)]);
  const about =
    fit &&
    `In buckets of ${fit.every}${value.length > asked.value.length ? ", with the peak of each" : ""}.`;
  const panel = {
    name: "answer",
    title: "Answer",
    about,
    charts: suggestCharts(answer),
    every,
    answer,
  };
  return { panel, span, plan, words: wordsOf(question) };
}

function Command({ words }: { words: string[] }) {
  const text = words.join(" ");
  const [copied, setCopied] = useState("");
  // Only a secure page has a clipboard. Elsewhere, a click selects the whole command.
  const copy = navigator.clipboard && (
    <button
      type="button"
      class="plain"
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
    >
      {copied === text ? "Copied" : "Copy"}
    </button>
  );
  return (
    <Card title="The same as a command" actions={copy}>
      <pre>{words.map((word, i) => [i ? " " : "", <span key={i}>{word}</span>])}</pre>
    </Card>
  );
}

function Examples() {
  const scene = useScene();
  const examples = EXAMPLES.filter(([, { value, by = [] }]) =>
    [...value, ...by].every((word) => isOffered(scene, word)),
  );
  return (
    <Card title="Start with a value" about="Only choices that have an answer are offered." isWide>
      <ul class="notes">
        {examples.map(([text, question]) => (
          <li key={text}>
            <a href={linkTo("ask", question)}>{text}</a>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Ask() {
  const scene = useScene();
  const { params } = scene.place;
  const by = params.getAll("by").flatMap((names) => names.split(","));
  const question: Question = {
    value: params.getAll("value"),
    by,
    ...paramsIn(scene.place, OPTIONS),
  };
  const remote = useRemote([question, scene.options], async (signal) =>
    question.value.length ? answerOf(question, scene, signal) : undefined,
  );
  const columns = remote.value?.panel.answer.columns.map(({ name }) => name) ?? [];
  return (
    <>
      <Heading title="Ask" />
      <Builder question={question} columns={columns} />
      {question.value.length ? (
        <Awaited remote={remote}>
          {(value) => {
            if (!value) return null;
            const { panel, span, plan, words } = value;
            const { answer, charts } = panel;
            return (
              <>
                <PanelCard panel={panel} span={span} isWide isBare />
                <Card title="How far to trust it">
                  {answer.notes.length ? (
                    <Notes notes={answer.notes} />
                  ) : (
                    <p class="about">There is nothing to note.</p>
                  )}
                </Card>
                <Command words={commandOf(words)} />
                {!charts.includes("bars") && answer.rows.length > 0 && (
                  <Card title="Table" isWide>
                    <Table title="Table" answer={answer} every={panel.every} />
                  </Card>
                )}
                <Card title="Plan" isWide>
                  <Plan words={plan} />
                </Card>
              </>
            );
          }}
        </Awaited>
      ) : (
        <Examples />
      )}
    </>
  );
}
