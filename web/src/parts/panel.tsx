/** A card for one answer: its charts, its table, its notes, and ways to take it further. */
import type { ComponentChildren } from "preact";
import { kindsFor } from "../charts";
import type { Panel } from "../core/api";
import { answerSpec, offersAny, type Spec } from "../core/asking";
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

/** The parameter of the address that holds which chart a panel shows. */
const SHOWS = "show.";
const MOST_COLUMNS_IN_HALF = 5;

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
  const needsRoom =
    panel.charts.some((chart) => ["heatmap", "racks", "figures"].includes(chart)) ||
    (!panel.charts.includes("lines") && answer.columns.length > MOST_COLUMNS_IN_HALF);
  const actions = (
    <>
      <Switch
        label="Show as"
        choices={kinds}
        chosen={kind?.name}
        onChoose={(chosen) => change({ [SHOWS + name]: chosen === kinds[0]?.name ? null : chosen })}
      />
      {question && !isBare && (
        <a
          class="plain"
          href={linkToAsk(question)}
          title="Open its question in Ask"
          aria-label="Open in Ask"
        >
          <Icon name="ask" />
        </a>
      )}
      <button type="button" class="plain" title="Save as CSV" onClick={() => saveCsv(name, answer)}>
        <Icon name="download" />
        CSV
      </button>
    </>
  );
  return (
    <Card title={title} about={about} isWide={isWide || needsRoom} actions={actions}>
      {kind && answer.rows.length ? (
        <kind.Chart {...{ title, answer, every, span, beside }} />
      ) : (
        <NoRows />
      )}
      {!isBare && answer.notes.length > 0 && (
        <details class="trust">
          <summary>
            {answer.notes.length === 1 ? "1 note" : `${answer.notes.length} notes`} on the data
          </summary>
          <Notes notes={answer.notes} />
        </details>
      )}
    </Card>
  );
}

function AskedPanel({ spec, isWide }: { spec: Spec; isWide?: boolean }) {
  const scene = useScene();
  const remote = useRemote([spec, scene.options], async (signal) => ({
    span: spanOf(scene.range, scene.zone),
    panel: await answerSpec(spec, scene, signal),
  }));
  return <Awaited remote={remote}>{(value) => <PanelCard {...value} isWide={isWide} />}</Awaited>;
}

/** A panel of the page's own. It is left out if the centre has none of its values. */
export function Asked({ isWide, ...spec }: Spec & { isWide?: boolean }) {
  return offersAny(useScene(), spec) ? <AskedPanel spec={spec} isWide={isWide} /> : null;
}
