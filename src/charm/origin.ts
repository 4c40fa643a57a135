/** How things in the store are named: charms, bundles and channels. */
import { isApplicationName } from "../base/names.ts";
import { closest } from "../base/suggest.ts";
import { baseOfSeries, isSeries } from "./base.ts";
import { invalid, quote } from "./findings.ts";

/** Where in the store a charm came from. Plain JSON, because it is stored. */
export interface Origin {
  readonly name: string;
  /** The store's id of the charm. */
  readonly id: string;
  /** The one that `refresh` follows, as in `latest/stable`. */
  readonly channel: string;
  readonly revision: number;
  readonly architecture: string;
  /** The base whose releases it follows. After `--force`, the application runs on another. */
  readonly base?: string | undefined;
}

/** From the safest. A channel with no release of its own follows the one before it. */
export const risks = ["stable", "candidate", "beta", "edge"];
export const storeArchitectures = ["amd64", "arm64", "ppc64el", "riscv64", "s390x"] as const;

export interface Channel {
  /** Absent for the charm's default track, which only the store knows. */
  readonly track?: string | undefined;
  readonly risk: string;
  readonly branch?: string | undefined;
}

/** Reads `[track/]risk[/branch]`, or a bare track. */
export function splitChannel(text: string): Channel {
  const parts = text.trim().split("/");
  const [track, risk = "stable", branch, ...rest] =
    parts.length < 3 && risks.includes(parts[0] ?? "") ? [undefined, ...parts] : parts;
  if (rest.length === 0 && risks.includes(risk) && parts.every((part) => /^\w[\w.+-]{0,127}$/.test(part)))
    return { track, risk, branch };
  const likely = !risks.includes(risk) && closest(risk, risks);
  throw invalid(
    `${quote(text)} is not a channel`,
    likely
      ? `did you mean "${likely}"?`
      : `write [TRACK/]RISK[/BRANCH], as in 14/stable; risks are ${risks.join(", ")}`,
  );
}

export function joinChannel({ track, risk, branch }: Channel): string {
  return [track, risk, branch].filter(Boolean).join("/");
}

/** `14/stable` for `14`. A channel with no track stays so. */
export function parseChannel(text: string): string {
  return joinChannel(splitChannel(text));
}

/** Juju's name for one revision of a charm. */
export function storeCharmUrl({
  architecture,
  name,
  revision,
}: Pick<Origin, "architecture" | "name" | "revision">): string {
  return `ch:${architecture}/${name}-${revision}`;
}

export interface StoreName {
  readonly name: string;
  readonly revision?: number | undefined;
  readonly base?: string | undefined;
  readonly architecture?: string | undefined;
  /** It names the closed Charm Store, whose revisions are not Charmhub's. */
  readonly legacy: boolean;
}

/** Reads `[ch:][architecture/][series/]name[-revision]` and `cs:[~owner/][series/]name[-revision]`. */
export function parseStoreName(text: string): StoreName {
  const legacy = text.startsWith("cs:");
  const parts = text.replace(/^c[hs]:/, "").split("/");
  const take = (fits: (part: string) => boolean): string | undefined =>
    parts.length > 1 && fits(parts[0] ?? "") ? parts.shift() : undefined;
  const owner = take((part) => legacy && part.startsWith("~"));
  const architecture = take((part) => !legacy && storeArchitectures.some((each) => each === part));
  const series = take((part) => isSeries(part) || part === "bundle");
  const [, short = "", revision] = /^(.*?)(?:-(\d{1,9}))?$/s.exec(parts.join("/")) ?? [];
  const name = owner ? `${owner.slice(1)}-${short}` : short;
  if (!isApplicationName(name)) {
    throw invalid(
      `${quote(text)} is not the name of a charm or bundle`,
      "a name has lower-case letters, digits and hyphens; a path starts with ./ or /",
    );
  }
  const base = series && series !== "bundle" ? baseOfSeries(series) : undefined;
  return { name, revision: revision === undefined ? undefined : Number(revision), base, architecture, legacy };
}
