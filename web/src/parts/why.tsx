/** What `racklens why` finds about a job. */
import { get } from "../core/api";
import { linkToAsk } from "../core/question";
import { useRemote } from "../core/remote";
import { useScene } from "../core/scene";
import { Card } from "./panel";
import { Awaited, sentence } from "./states";

interface Check {
  cause: string;
  title: string;
}

interface Verdict {
  summary: string;
  findings: (Check & { evidence: string; question: string[]; further_questions?: string[][] })[];
  clear: Check[];
  skipped: (Check & { reason: string })[];
}

function Findings({ summary, findings, clear, skipped }: Verdict) {
  return (
    <>
      <p>{sentence(summary)}</p>
      <ol class="findings">
        {findings.map(({ cause, title, evidence, question, further_questions = [] }) => (
          <li key={cause + title}>
            <h3>{title}</h3>
            <p>{sentence(evidence)}</p>
            <nav aria-label={`Evidence of ${title}`}>
              <a href={linkToAsk(question)}>See the evidence</a>
              {further_questions.map((words, i) => (
                <a key={words.join()} href={linkToAsk(words)} title={words.join(" ")}>
                  part {i + 2}
                </a>
              ))}
            </nav>
          </li>
        ))}
      </ol>
      {clear.length > 0 && (
        <p class="clear">
          No sign of
          {clear.map(({ cause, title }) => (
            <span key={cause} class="badge good">
              {title}
            </span>
          ))}
        </p>
      )}
      {skipped.length > 0 && (
        <details class="trust">
          <summary>Not checked: {skipped.map(({ title }) => title).join(", ")}</summary>
          <ul class="notes">
            {skipped.map(({ cause, title, reason }) => (
              <li key={cause}>
                <b>{title}:</b> {reason}
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

export function Why({ job }: { job: string }) {
  const given = { job, cluster: useScene().cluster };
  const verdict = useRemote(given, (signal) => get<Verdict>("why", given, signal));
  return (
    <Card title="Why might it be slow?" isWide>
      <Awaited remote={verdict}>{(value) => <Findings {...value} />}</Awaited>
    </Card>
  );
}
