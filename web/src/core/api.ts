/** The server's routes, as share/server/openapi.json describes them. */
import { type Params, searchOf } from "./place";
import { token } from "./token";

export type Cell = string | number | null;
export type Row = Cell[];

export interface Column {
  name: string;
  type: "text" | "number" | "integer" | "time";
  units: string | null;
  key?: boolean;
}

export interface Answer {
  columns: Column[];
  rows: Row[];
  notes: string[];
}

export interface Fault {
  message: string;
  hint?: string | null;
}

export interface Panel {
  name: string;
  title: string;
  about?: string | null;
  charts: string[];
  lacks?: Fault;
  question?: string[];
  every?: string | null;
  answer?: Answer;
}

export interface Parameter {
  name: string;
  kind: string;
  about: string | null;
  default: string | null;
  required: boolean;
}

export interface Analysis {
  name: string;
  title: string;
  about: string | null;
  parameters: Parameter[];
}

export interface Offer {
  name: string;
  kind: string;
  units: string | null;
  /** In the catalog: each dataset that stores it, or else how it is derived, in words. */
  sources?: string[];
}

export interface Choices {
  values: Offer[];
  by: string[];
  where: string[];
  summaries: Record<string, string[]>;
}

export interface Caller {
  name: string;
  scope: string;
  simulated?: boolean;
}

export class Refusal extends Error implements Fault {
  constructor(
    message: string,
    readonly hint: string | null,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Whether the fault lies in what was asked, so that asking again cannot help. */
export function isUnanswerable(error: unknown): error is Refusal {
  return error instanceof Refusal && (error.status === 400 || error.status === 422);
}

/** Whether asking again may help. */
export function mayPass(fault: Fault): boolean {
  return !(fault instanceof Refusal && fault.status === 404) && !isUnanswerable(fault);
}

/** With whatever path a proxy has put before the server's own. */
export function serverUrl(): string {
  return new URL(".", location.origin + location.pathname).href;
}

const NOT_IN_HEADERS = /[^ -~]/g;

// Only changes are not a GET. That carries no Origin, so it passes a proxy that changes Host.
export async function request(
  route: string,
  params: Params,
  signal?: AbortSignal,
  change?: { method: "POST" | "PUT"; body: Blob },
): Promise<Response> {
  const secret = token.get();
  const reply = await fetch(`${serverUrl()}api/v1/${route}?${searchOf(params)}`, {
    headers: secret ? { Authorization: `Bearer ${secret.replace(NOT_IN_HEADERS, "?")}` } : {},
    signal,
    ...change,
  }).catch(() => {
    throw new Refusal(
      "the server cannot be reached",
      "check that it is running, or reload the page",
      0,
    );
  });
  if (reply.ok) return reply;
  const fault: Partial<Fault> = await reply.json().catch(() => ({}));
  const message = fault.message ?? `the server replied with status ${reply.status}`;
  if (reply.status === 401 && secret) token.reject(secret, message);
  throw new Refusal(message, fault.hint ?? null, reply.status);
}

export async function get<T>(route: string, params: Params, signal?: AbortSignal): Promise<T> {
  return (await request(route, params, signal)).json();
}

export async function post<T>(route: string, given: object): Promise<T> {
  const body = new Blob([JSON.stringify(given)], { type: "application/json" });
  return (await request(route, {}, undefined, { method: "POST", body })).json();
}

export function query(question: Params, signal?: AbortSignal): Promise<Answer> {
  return get("query", { ...question, "mark-keys": "true" }, signal);
}

export async function explain(question: Params, signal?: AbortSignal): Promise<string> {
  return (await request("plan", { ...question, format: "words" }, signal)).text();
}

export async function report(name: string, given: Params, signal?: AbortSignal): Promise<Panel[]> {
  const route = `report/${encodeURIComponent(name)}`;
  return (await get<{ panels: Panel[] }>(route, given, signal)).panels;
}
