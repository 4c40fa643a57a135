/** Calls and replies, in the forms that MAAS's API has. */
import type { Site, User } from "./site.ts";

export const apiRoot = "/MAAS/api/2.0/";

export interface Call {
  readonly site: Site;
  readonly user: User;
  /** What the route's pattern captured. */
  readonly ids: readonly string[];
  readonly query: URLSearchParams;
  /** The body of a POST or PUT, or else the query, without `op`. */
  readonly form: URLSearchParams;
}

/** Keyed by `METHOD`, or by `METHOD op`. A handler returns its JSON, or a Reply, or throws a Reply. */
export type Resource = Readonly<Record<string, (call: Call) => unknown>>;
/** Keyed by path, in which `*` is an id. */
export type Routes = Readonly<Record<string, Resource>>;

export class Reply {
  readonly status: number;
  readonly body: string;
  readonly headers: Readonly<Record<string, string>>;

  constructor(status: number, body: string, type = "text/plain; charset=utf-8", headers: Record<string, string> = {}) {
    this.status = status;
    this.body = body;
    this.headers = { "Content-Type": type, ...headers };
  }
}

export const html = "text/html; charset=utf-8";
export const json = (value: unknown, status = 200, type = "application/json; charset=utf-8"): Reply =>
  new Reply(status, JSON.stringify(value), type);
export const badField = (field: string, message: string): Reply => json({ [field]: [message] }, 400);
export const noSuch = (kind: string): Reply => new Reply(404, `No ${kind} matches the given query.`, "text/plain");
export const isTrue = (form: URLSearchParams, name: string): boolean => /^(true|1|yes|on)$/i.test(form.get(name) ?? "");

export function found<T>(item: T | undefined, kind: string): T {
  if (item === undefined) throw noSuch(kind);
  return item;
}

/** As Python prints a form. */
export function pythonRepr(form: URLSearchParams): string {
  const quoted = (text: string) => `'${text.replace(/[\\']/g, "\\$&").replaceAll("\n", "\\n")}'`;
  const fields = [...new Set(form.keys())].map(
    (key) => `(${quoted(key)}, [${form.getAll(key).map(quoted).join(", ")}])`,
  );
  return `[${fields.join(", ")}]`;
}
