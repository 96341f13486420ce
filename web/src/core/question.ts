/** A question, as the named parameters of /api/v1/query and as the words of `racklens query`. */
import { serverUrl } from "./api";
import { linkTo, type Params } from "./place";

export type Question = Params & { value: string[]; by?: string[]; where?: string[] };

/** In an address, these say that an option is absent, where the page would otherwise choose one. */
export const ALL_TIME = "all";
export const EACH_SAMPLE = "sample";

export function wordsOf({ value, by = [], ...options }: Question): string[] {
  const flags = Object.entries({ by: by.join(","), ...options }).flatMap(([name, given]) =>
    [given].flat().flatMap((each) => {
      if (!each) return [];
      return name === "unmatched" ? ["--unmatched"] : [`--${name}`, each];
    }),
  );
  return [...value, ...flags];
}

export function questionOf(words: string[]): Question {
  const lists = new Map<string, string[]>();
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, name = "value", attached] = word.match(/^--([^=]+)(?:=(.*))?$/s) ?? [];
    const given =
      name === "value" ? word : name === "unmatched" ? "true" : (attached ?? rest.shift() ?? "");
    const items = name === "by" ? given.split(",") : [given];
    lists.set(name, [...(lists.get(name) ?? []), ...items]);
  }
  return { value: [], ...Object.fromEntries(lists) };
}

/** Opens exactly that question in Ask, whatever range and cluster are chosen here. */
export function linkToAsk(words: string[]): string {
  const question = questionOf(words);
  const { from = ALL_TIME, to, by, every = by?.includes("time") ? EACH_SAMPLE : null } = question;
  return linkTo("ask", { cluster: null, ...question, from, to, every });
}

function quoted(word: string): string {
  return /^[\w+=:,./@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Its words, as a shell takes them. */
export function commandOf(words: string[]): string[] {
  const server = serverUrl().replace(/\/$/, "");
  return ["racklens", "query", ...words, "--server", server].map(quoted);
}

/** The test that keeps those members. A test reads "==" as "=", which would take a member's "=". */
export function testOf(dimension: string, members: string, relation = "="): string {
  return `${dimension}${relation === "=" && members.startsWith("=") ? "==" : relation}${members}`;
}

export function testsOf(filters: Record<string, string | null | undefined>): string[] {
  return Object.entries(filters).flatMap(([name, members]) =>
    members ? testOf(name, members) : [],
  );
}

/** `peak=max(power):kW` has the alias "peak=", the body "max(power)", and the name "power". */
export function partsOf(value: string) {
  const [, alias = "", body = "", units = ""] = value.match(/^([^=]*=)?([^:]*):?(.*)$/s) ?? [];
  const quantity = body.match(/rate\([^()]*\)|[^()]*(?=\)|$)/)?.[0] ?? body;
  return { alias, body, units, quantity, name: quantity.replace(/^rate\(|\)$/g, "") };
}

/** The least and the most in each bucket go with its mean, so that a long range hides no peak. */
export function spreadOf(measure: string): string[] {
  const { body, units } = partsOf(measure);
  return ["min", "mean", "max"].map((each) => `${each}=${each}(${body})${units && `:${units}`}`);
}
