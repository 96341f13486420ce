/** A card for one answer: its charts, its table, its notes, and ways to take it further. */
import type { ComponentChildren } from "preact";
import { kindsFor } from "../charts";
import { rolesOf } from "../core/answer";
import type { Answer, Panel } from "../core/api";
import { answerSpec, isOffered, type Spec } from "../core/asking";
import { saveCsv } from "../core/csv";
import { change } from "../core/place";
import { linkToAsk } from "../core/question";
import { useRemote } from "../core/remote";
import { useScene } from "../core/scene";
import { type Span, spanOf } from "../core/time";
import { Icon } from "./icon";
import { Awaited, NoRows, Notice, sentence } from "./states";
import { Switch } from "./switch";

interface CardProps {
  title: string;
  about?: string | null;
  isWide?: boolean;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, about, isWide, actions, children }: CardProps) {
  return (
    <section class={isWide ? "card wide" : "card"} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {actions}
      </header>
      {about && <p class="about">{about}</p>}
      {children}
    </section>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  return (
    <ul class="notes">
      {notes.map((note) => (
        <li key={note}>{note}</li>
      ))}
    </ul>
  );
}

export function FoldedNotes({ notes }: { notes: string[] }) {
  if (!notes.length) return null;
  return (
    <details class="trust">
      <summary>{notes.length === 1 ? "1 note" : `${notes.length} notes`} on the data</summary>
      <Notes notes={notes} />
    </details>
  );
}

/** The parameter of the address that holds which chart a panel shows. */
const SHOWS = "show.";
const MOST_COLUMNS_IN_HALF = 5;

function needsRoom(charts: string[], answer: Answer): boolean {
  if (charts.some((chart) => ["heatmap", "racks", "figures"].includes(chart))) return true;
  if (charts.includes("lines")) return rolesOf(answer).keys.length > 0;
  return answer.columns.length > MOST_COLUMNS_IN_HALF;
}

interface PanelProps {
  panel: Panel;
  span?: Span;
  beside?: Panel[];
  isWide?: boolean;
  /** Without the table, the notes and the link to Ask, for a view that has those itself. */
  isBare?: boolean;
}

export function PanelCard({ panel, span, beside, isWide, isBare }: PanelProps) {
  const { place } = useScene();
  const { name, title, about, answer, lacks, question, every } = panel;
  if (!answer)
    return (
      <Card title={title} isWide={isWide}>
        <Notice title="The data cannot answer this.">
          <p>
            {[lacks?.message, lacks?.hint]
              .flatMap((text) => (text ? sentence(text) : []))
              .join(" ")}
          </p>
        </Notice>
      </Card>
    );

  const kinds = kindsFor(answer, isBare ? panel.charts : [...panel.charts, "table"]);
  const kind = kinds.find((each) => each.name === place.params.get(SHOWS + name)) ?? kinds[0];
  const actions = (
    <>
      <Switch
        label="Show as"
        choices={kinds}
        chosen={kind?.name}
        onChoose={(chosen) => change({ [SHOWS + name]: chosen === kinds[0]?.name ? null : chosen })}
      />
      {question && !isBare && (
        <a class="plain" href={linkToAsk(question)} title="Open its question in Ask">
          <Icon name="ask" />
          Ask
        </a>
      )}
      <button type="button" class="plain" title="Save as CSV" onClick={() => saveCsv(name, answer)}>
        <Icon name="download" />
        CSV
      </button>
    </>
  );
  return (
    <Card
      title={title}
      about={about}
      isWide={isWide || needsRoom(panel.charts, answer)}
      actions={actions}
    >
      {kind && answer.rows.length ? (
        <kind.Chart {...{ title, answer, every, span, beside }} />
      ) : (
        <NoRows />
      )}
      {!isBare && <FoldedNotes notes={answer.notes} />}
    </Card>
  );
}

interface AskedProps extends Spec {
  isWide?: boolean;
  /** It is left out if the centre has none of its values, or they have no rows. */
  isOptional?: boolean;
}

/** A panel of the page's own. */
export function Asked({ isWide, isOptional, ...spec }: AskedProps) {
  const scene = useScene();
  const isWanted = !isOptional || spec.question.value.some((value) => isOffered(scene, value));
  const remote = useRemote([spec, scene.options, isWanted], async (signal) => ({
    span: spanOf(scene.range, scene.zone),
    panel: isWanted ? await answerSpec(spec, scene, signal) : undefined,
  }));
  if (!isWanted) return null;
  return (
    <Awaited remote={remote}>
      {({ panel, span }) =>
        panel && (!isOptional || panel.answer?.rows.length) ? (
          <PanelCard panel={panel} span={span} isWide={isWide} />
        ) : null
      }
    </Awaited>
  );
}
