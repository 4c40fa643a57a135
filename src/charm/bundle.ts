/**
 * A bundle with its overlays merged and its legacy forms rewritten. Plain JSON, because it is sent to the controller.
 * Each `at` is the `file:line:column` that a problem with that part should name.
 */
export interface Bundle {
  readonly applications: readonly BundleApplication[];
  readonly machines: readonly BundleMachine[];
  readonly relations: readonly BundleRelation[];
}

export interface BundleApplication {
  readonly at: string;
  readonly name: string;
  /** An absolute path if it starts with `/`, `local:NAME-REVISION` for one that a model already has, or a name in the store. */
  readonly charm: string;
  readonly units: number;
  /** As written: shorter than `units` if the last entry repeats. */
  readonly to: readonly BundlePlacement[];
  /** Its own, or the bundle's default. */
  readonly base?: string | undefined;
  /** Normalised text; empty for none. */
  readonly constraints: string;
  /** Each value is text for `parseOption` to read as the type that the charm declares. */
  readonly options: readonly { readonly at: string; readonly name: string; readonly value: string }[];
  readonly expose: boolean;
  /** The networks that may reach each endpoint's ports, or with the key "", every endpoint's. None means anyone. */
  readonly exposedEndpoints?: Readonly<Record<string, readonly string[]>> | undefined;
  /** A directive for each store. */
  readonly storage?: Readonly<Record<string, string>> | undefined;
  /** The space of each endpoint, or with the key "", of every other. */
  readonly bindings?: Readonly<Record<string, string>> | undefined;
  readonly trust?: boolean | undefined;
  /** These two are for a store charm. */
  readonly channel?: string | undefined;
  readonly revision?: number | undefined;
  /** For each resource, its revision in the store, or the absolute path of a file. */
  readonly resources?: Readonly<Record<string, number | string>> | undefined;
  readonly annotations?: Readonly<Record<string, string>> | undefined;
}

export interface BundlePlacement {
  readonly at: string;
  readonly container?: string | undefined;
  readonly target:
    | { readonly kind: "new" }
    | { readonly kind: "machine"; readonly id: string }
    /** With no `unit`, that application's next one. */
    | { readonly kind: "unit"; readonly application: string; readonly unit?: number | undefined };
}

export interface BundleMachine {
  readonly at: string;
  readonly id: string;
  readonly base?: string | undefined;
  readonly constraints: string;
  readonly annotations?: Readonly<Record<string, string>> | undefined;
}

export interface BundleRelation {
  readonly at: string;
  /** `application` or `application:endpoint`. */
  readonly ends: readonly [string, string];
}

export function isLocal({ charm }: Pick<BundleApplication, "charm">): boolean {
  return charm.startsWith("/");
}

/** Applications with the same key have the same charm. For a local charm it is the path. */
export function charmKey(application: BundleApplication): string {
  const { charm, channel = "", revision = "", base = "", constraints } = application;
  if (isLocal(application)) return charm;
  const [, architecture = ""] = /(?:^| )arch=(\S*)/.exec(constraints) ?? [];
  return [charm, channel, revision, base, architecture].join(" ").trimEnd();
}
