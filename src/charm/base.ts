import { GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";
import { closest } from "../base/suggest.ts";
import type { CharmDefinition } from "./definition.ts";
import { invalid, quote } from "./findings.ts";

export interface BaseTarget {
  readonly cloud: string;
  /** The only bases that the cloud can give, or null if it has images of many. */
  readonly bases: readonly string[] | null;
  readonly architecture: string;
  readonly modelDefault?: string | undefined;
  readonly force: boolean;
  /** A container boots an image of its own, so the cloud's bases are only a preference. */
  readonly inContainer?: boolean;
}

type Built = Pick<CharmDefinition, "name" | "bases">;

/** Used when neither the user, the model, the charm nor the cloud has a preference. */
export const fallbackBase = "ubuntu@24.04";

/** One release every six months from 12.04. */
const ubuntuSeries = `precise quantal raring saucy trusty utopic vivid wily xenial yakkety zesty artful bionic cosmic
  disco eoan focal groovy hirsute impish jammy kinetic lunar mantic noble oracular plucky questing resolute`;

const baseBySeries: Readonly<Record<string, string>> = Object.fromEntries([
  ...ubuntuSeries.split(/\s+/).map((name, i) => [name, `ubuntu@${12 + Math.floor(i / 2)}.${i % 2 ? "10" : "04"}`]),
  ["centos7", "centos@7"],
  ["centos9", "centos@9"],
]);

export function isSeries(name: string): boolean {
  return Object.hasOwn(baseBySeries, name);
}

export function seriesOfBase(base: string): string | undefined {
  return Object.keys(baseBySeries).find((series) => baseBySeries[series] === base);
}

export function baseOfSeries(series: string): string {
  const base = own(baseBySeries, series);
  if (base) return base;
  const likely = closest(series, Object.keys(baseBySeries));
  const hint = likely ? `did you mean "${likely}"?` : 'give a name such as "noble", or a base in place of the series';
  throw invalid(`unknown series ${quote(series)}`, hint);
}

/** `ubuntu@24.04` for that or for `ubuntu@24.04/stable`. */
export function readBase(text: string): string | undefined {
  const [, base] = /^([a-z][\w.-]{0,40}@\w[\w.-]{0,40})(\/(stable|candidate|beta|edge))?$/i.exec(text.trim()) ?? [];
  return base && !/^ubuntu@(?!\d\d\.\d\d$)/i.test(base) ? base.toLowerCase() : undefined;
}

export function parseBase(text: string): string {
  const base = readBase(text);
  if (base) return base;
  const meant = own(baseBySeries, text.trim().replace(/^ubuntu@/, ""));
  throw invalid(`${quote(text)} is not a base`, meant ? `write ${meant}` : `write it as in ${fallbackBase}`);
}

/** In which order to look among a store's builds. */
export function preferredBases({ modelDefault, bases, inContainer }: Omit<BaseTarget, "force">): string[] {
  const isOffered = modelDefault && (inContainer || !bases || bases.includes(modelDefault));
  return [...(isOffered ? [modelDefault] : []), ...(bases ?? [])];
}

/** The charm's bases on this architecture, in its own order. Null if it runs on any. */
function supportedBases(charm: Built | undefined, target: BaseTarget): string[] | null {
  if (!charm?.bases.length) return null;
  const fitting = charm.bases.filter(
    ({ architectures }) => architectures.length === 0 || architectures.includes(target.architecture),
  );
  if (fitting.length === 0 && !target.force) {
    const built = [...new Set(charm.bases.flatMap(({ architectures }) => architectures))].join(", ");
    throw unsupported(
      `charm "${charm.name}" is built for ${built}, but cloud "${target.cloud}" runs ${target.architecture}`,
      `use a build of the charm for ${target.architecture}, or add --force to try this one`,
    );
  }
  return [...new Set((fitting.length > 0 ? fitting : charm.bases).map(({ base }) => base))];
}

function unsupported(message: string, hint: string): GrigriError {
  return new GrigriError("unsupported", message, { hint });
}

/**
 * The requested base, else the model's default, else the charm's first, within what the cloud offers. With `force`
 * the result may differ from the request, and the caller should say so. No charm means a bare machine.
 */
export function chooseBase(charm: Built | undefined, requested: string | undefined, target: BaseTarget): string {
  const supported = supportedBases(charm, target);
  const isSupported = (base: string): boolean => supported?.includes(base) ?? true;
  const isOffered = (base: string): boolean => target.inContainer || (target.bases?.includes(base) ?? true);
  const wanted = requested ? parseBase(requested) : undefined;

  if (wanted && isOffered(wanted)) {
    if (isSupported(wanted) || target.force) return wanted;
    const others = supported?.filter(isOffered) ?? [];
    if (others.length > 0) {
      throw unsupported(
        `charm "${charm?.name}" does not support ${wanted}`,
        `choose ${others.join(" or ")}, or add --force to run it on ${wanted} anyway`,
      );
    }
  }

  const modelDefault = target.modelDefault ? [parseBase(target.modelDefault)] : [];
  const local = supported?.filter((base) => target.bases?.includes(base)) ?? [];
  const offered = [...modelDefault, ...local, ...(supported ?? []), ...(target.bases ?? [fallbackBase])].filter(
    isOffered,
  );
  const fitting = offered.find(isSupported);
  const best = fitting ?? offered[0];
  if (best && (target.force || (fitting && !wanted))) return best;

  const only = `cloud "${target.cloud}" has only ${target.bases?.join(", ")}`;
  const hint = `add --force to use ${best} anyway, or use an LXD cloud, which has images of other bases`;
  if (wanted && !isOffered(wanted)) throw unsupported(`base ${wanted} is not available: ${only}`, hint);
  throw unsupported(`charm "${charm?.name}" supports ${supported?.join(", ")}, but ${only}`, hint);
}
