import { GrigriError } from "../base/errors.ts";
import { isApplicationName } from "../base/names.ts";
import { suggest } from "../base/suggest.ts";
import type { CharmDefinition, Endpoint } from "./definition.ts";
import { invalid, quote } from "./findings.ts";

export interface RelationSide {
  readonly application: string;
  readonly endpoint?: string | undefined;
  readonly charm: CharmDefinition;
}

export interface MatchedEnd {
  readonly application: string;
  readonly endpoint: Endpoint;
}

export interface Match {
  readonly provider: MatchedEnd;
  readonly requirer: MatchedEnd;
}

/** That a charm declares. Relating two charms tries every pair of theirs. Canonical's any-charm has over 500. */
export const mostEndpoints = 2000;

/** Every charm provides this without declaring it. */
export const jujuInfo: Endpoint = {
  name: "juju-info",
  role: "provider",
  interface: "juju-info",
  scope: "global",
  limit: null,
  optional: false,
};

/** An endpoint's name becomes part of its hooks' file names. */
export function isEndpointName(name: string): boolean {
  return /^[a-z][\w-]{0,127}$/i.test(name);
}

/** Reads `application` or `application:endpoint`. */
export function parseRelationEnd(text: string): { application: string; endpoint?: string } {
  const [application = "", endpoint, ...rest] = text.split(":");
  if (!isApplicationName(application) || rest.length > 0 || (endpoint !== undefined && !isEndpointName(endpoint))) {
    throw invalid(`${quote(text)} is not one end of a relation`, "write application or application:endpoint");
  }
  return endpoint === undefined ? { application } : { application, endpoint };
}

export function formatEnd({ application, endpoint }: MatchedEnd): string {
  return `${application}:${endpoint.name}`;
}

function candidates({ application, endpoint: name, charm }: RelationSide): MatchedEnd[] {
  const named = charm.endpoints.filter((endpoint) => name === undefined || endpoint.name === name);
  if (name !== undefined && named.length === 0) {
    const names = charm.endpoints.map((endpoint) => endpoint.name);
    throw new GrigriError("not-found", `application "${application}" has no endpoint ${quote(name)}`, {
      hint: suggest(name, names),
    });
  }
  return named.map((endpoint) => ({ application, endpoint }));
}

export function isImplicit({ name, role }: Endpoint): boolean {
  return name === jujuInfo.name && role === "provider";
}

function describe(side: RelationSide): string {
  const verbs = { provider: "provides", requirer: "requires", peer: "is for peers, with" };
  const ends = candidates(side).filter(
    ({ endpoint }) => side.endpoint !== undefined || (endpoint.role !== "peer" && !isImplicit(endpoint)),
  );
  const shown = ends.map((end) => `${formatEnd(end)} ${verbs[end.endpoint.role]} ${quote(end.endpoint.interface)}`);
  if (shown.length === 0) return `${side.application} neither provides nor requires anything`;
  return `${shown.slice(0, 6).join(", ")}${shown.length > 6 ? ", ..." : ""}`;
}

function pairs(providers: readonly MatchedEnd[], requirers: readonly MatchedEnd[]): Match[] {
  return providers
    .filter(({ endpoint }) => endpoint.role === "provider")
    .flatMap((provider) =>
      requirers
        .filter(({ endpoint }) => endpoint.role === "requirer" && endpoint.interface === provider.endpoint.interface)
        .map((requirer) => ({ provider, requirer })),
    );
}

export function checkDistinct(a: string, b: string): void {
  if (a !== b) return;
  throw invalid(`cannot relate "${a}" to itself`, "name two applications; peer relations are made without asking");
}

/** The one pair of endpoints that joins two applications. */
export function matchEndpoints(a: RelationSide, b: RelationSide): Match {
  const between = `between "${a.application}" and "${b.application}"`;
  checkDistinct(a.application, b.application);
  const [left, right] = [candidates(a), candidates(b)];
  const all = [...pairs(left, right), ...pairs(right, left)];
  const hasSubordinate = a.charm.subordinate || b.charm.subordinate;
  const usable = all.filter(
    ({ provider, requirer }) =>
      hasSubordinate || (provider.endpoint.scope === "global" && requirer.endpoint.scope === "global"),
  );
  const declared = usable.filter(({ provider }) => !isImplicit(provider.endpoint));
  const matches = declared.length > 0 ? declared : usable;
  if (matches.length > 1) {
    const choices = matches
      .slice(0, 8)
      .map(({ provider, requirer }) => `"${formatEnd(requirer)} ${formatEnd(provider)}"`);
    throw invalid(
      `ambiguous relation: several pairs of endpoints fit ${between}`,
      `name the endpoints: ${choices.join(" or ")}`,
    );
  }
  if (matches[0]) return matches[0];
  throw invalid(
    `no relations found ${between}`,
    all.length > 0
      ? "the endpoints that fit have container scope, so one of the charms must be a subordinate"
      : `one must provide an interface that the other requires: ${describe(a)}; ${describe(b)}`,
  );
}
