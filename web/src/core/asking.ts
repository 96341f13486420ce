/** Asking the page's own questions: choosing their buckets, and leaving out what has no answer. */
import { explain, get, isUnanswerable, type Panel, query } from "./api";
import { partsOf, type Question, wordsOf } from "./question";
import type { Scene } from "./scene";
import { lengthOf, type Span, spanOf } from "./time";

/** The same as a report's. */
const MOST_BUCKETS = 360;
const WIDTHS = "1s 2s 5s 10s 15s 30s 1m 2m 5m 10m 15m 30m 1h 2h 3h 6h 12h 1d 7d 30d".split(" ");
/** A measured interval is a little over its nominal one as often as under. */
const SLACK = 1.05;

function ifAnswerable<T>(asked: Promise<T>): Promise<T | undefined> {
  return asked.catch((error) => (isUnanswerable(error) ? undefined : Promise.reject(error)));
}

/** From the first time that passes the options to the last. */
export async function extentOf(options: Partial<Question>, signal: AbortSignal) {
  const answer = await ifAnswerable(
    query({ ...options, value: ["min(time)", "max(time)"] }, signal),
  );
  const [from, to] = answer?.rows[0] ?? [];
  return from && to ? ([Date.parse(`${from}`), Date.parse(`${to}`)] as Span) : undefined;
}

export async function membersOf(name: string, options: Partial<Question>, signal: AbortSignal) {
  const answer = await ifAnswerable(query({ ...options, value: [name], limit: "5000" }, signal));
  return answer?.rows.flatMap(([member]) => (member === null ? [] : `${member}`)) ?? [];
}

const intervals = new Map<string, number>();

/** How often it is sampled, or 0. The plan of a coverage has to say. */
async function intervalOf(quantity: string, signal: AbortSignal): Promise<number> {
  if (!intervals.has(quantity)) {
    type Plan = { datasets: Record<string, { interval?: string }> };
    const plan = await ifAnswerable(get<Plan>("plan", { value: `coverage(${quantity})` }, signal));
    const each = Object.values(plan?.datasets ?? {}).map(({ interval }) =>
      lengthOf(interval ?? ""),
    );
    intervals.set(quantity, Math.max(0, ...each));
  }
  return intervals.get(quantity) ?? 0;
}

/** Few enough to draw, and none shorter than the samples' interval. */
export async function fitBuckets(question: Question, { zone, centre }: Scene, signal: AbortSignal) {
  const { from, to, timezone } = question;
  const where = question.where?.filter((test) => /^(job|cluster)=/.test(test));
  const mayBeSampled = ({ name }: { name: string }) =>
    !["place", "label", "allocation"].includes(centre.offers.get(name)?.kind ?? "");
  const quantities = new Set(
    question.value
      .map(partsOf)
      .filter(mayBeSampled)
      .map(({ quantity }) => quantity),
  );
  const [[start, end] = [0, 0], ...each] = await Promise.all([
    spanOf({ from: `${from}`, to: `${to}` }, zone) ??
      extentOf({ where, from, to, timezone }, signal),
    ...[...quantities].map((quantity) => intervalOf(quantity, signal)),
  ]);
  const interval = Math.max(0, ...each);
  const least = Math.max((end - start) / MOST_BUCKETS, interval / SLACK);
  const every = WIDTHS.find((width) => lengthOf(width) >= least) ?? "30d";
  return { every, mergesSamples: interval > 0 && lengthOf(every) > 1.5 * interval };
}

/** A panel of the page's own. Each value that has no answer is left out. */
export interface Spec extends Pick<Panel, "name" | "title" | "about" | "charts"> {
  question: Question;
  /** For a list that should be whole, and says so if it is not. */
  mostRows?: number;
}

/** Whether the centre has what a value or a dimension names. */
export function isOffered({ centre }: Scene, value: string): boolean {
  const { name } = partsOf(value);
  return name === "time" || centre.offers.has(name);
}

export function inScene(question: Question, { options }: Scene): Question {
  return { ...question, ...options, where: [...(question.where ?? []), ...options.where] };
}

async function answerWhatItCan(question: Question, signal: AbortSignal) {
  try {
    return { question, answer: await query(question, signal) };
  } catch (error) {
    if (!isUnanswerable(error) || question.value.length < 2) throw error;
    const alone = (value: string) =>
      ifAnswerable(explain({ ...question, value, sort: "" }, signal));
    const plans = await Promise.all(question.value.map(alone));
    const fewer = { ...question, value: question.value.filter((_, i) => plans[i]) };
    if (!fewer.value.length) throw error;
    return { question: fewer, answer: await query(fewer, signal) };
  }
}

/** Within the scene's range and cluster. */
export async function answerSpec(spec: Spec, scene: Scene, signal: AbortSignal): Promise<Panel> {
  const known = spec.question.value.filter((value) => isOffered(scene, value));
  const wanted = inScene(
    { ...spec.question, value: known.length ? known : spec.question.value },
    scene,
  );
  const fit = wanted.by?.includes("time") ? await fitBuckets(wanted, scene, signal) : undefined;
  try {
    const { question, answer } = await answerWhatItCan(
      { limit: spec.mostRows?.toString(), ...wanted, every: fit?.every },
      signal,
    );
    const isCut = answer.rows.length === spec.mostRows;
    const about = isCut
      ? `Only the first ${spec.mostRows} rows. Narrow it to see the others.`
      : spec.about;
    return { ...spec, about, question: wordsOf(question), every: fit?.every, answer };
  } catch (error) {
    if (isUnanswerable(error)) return { ...spec, question: undefined, lacks: error };
    throw error;
  }
}
