/** A `Bundle` in the format's own keys again. Empty values are left out. */
import { mapValues } from "../base/records.ts";
import type { Bundle, BundleApplication, BundleMachine, BundlePlacement } from "./bundle.ts";
import type { CharmDefinition } from "./definition.ts";
import { parseOption } from "./options.ts";

export type Document = Record<string, unknown>;

/** What a bundle's files say, and a `Bundle` has no room for. Each key replaces the one that the `Bundle` gives. */
export interface Remainder {
  readonly top: Document;
  readonly applications: ReadonlyMap<string, Document>;
}

export interface DocumentOptions {
  readonly remainder?: Remainder;
  /** Gives options their types. */
  readonly charmOf?: (application: BundleApplication) => CharmDefinition | undefined;
  /** How to spell an absolute path. */
  readonly showPath?: (path: string) => string;
}

export function withoutEmpty(document: Document): Document {
  const isEmpty = (value: unknown): boolean =>
    !value ? value !== 0 : typeof value === "object" && Object.keys(value).length === 0;
  return Object.fromEntries(Object.entries(document).filter(([, value]) => !isEmpty(value)));
}

export function formatPlacement({ container, target }: Omit<BundlePlacement, "at">): string {
  const prefix = container ? `${container}:` : "";
  if (target.kind !== "unit") return prefix + (target.kind === "new" ? "new" : target.id);
  return prefix + target.application + (target.unit === undefined ? "" : `/${target.unit}`);
}

function applicationDocument(application: BundleApplication, how: DocumentOptions): Document {
  const { name, channel, revision, base, constraints, expose, trust, storage, bindings, annotations } = application;
  const show = (value: string | number): unknown => (/^\//.test(`${value}`) && how.showPath?.(`${value}`)) || value;
  const charm = how.charmOf?.(application);
  const options = Object.fromEntries(
    application.options.map((each) => [each.name, charm ? parseOption(charm, each.name, each.value) : each.value]),
  );
  return withoutEmpty({
    charm: show(application.charm),
    ...{ channel, revision, base, num_units: application.units, to: application.to.map(formatPlacement) },
    ...{ constraints, options, expose, trust, storage, bindings, annotations },
    resources: mapValues(application.resources ?? {}, show),
    "exposed-endpoints": mapValues(application.exposedEndpoints ?? {}, (cidrs) =>
      withoutEmpty({ "expose-to-cidrs": cidrs }),
    ),
    ...how.remainder?.applications.get(name),
    ...(charm && { options }),
  });
}

function machineDocument({ base, constraints, annotations }: BundleMachine): Document {
  return withoutEmpty({ base, constraints, annotations });
}

export function bundleDocument({ applications, machines, relations }: Bundle, how: DocumentOptions = {}): Document {
  return {
    applications: Object.fromEntries(applications.map((each) => [each.name, applicationDocument(each, how)])),
    machines: Object.fromEntries(machines.map((each) => [each.id, machineDocument(each)])),
    relations: relations.map(({ ends }) => ends),
    ...how.remainder?.top,
  };
}
