/** Reads what look.sh prints. Pure. */
import type { Mark } from "../../base/instances.ts";
import { own } from "../../base/records.ts";

export interface Claim {
  readonly id: string;
  /** Kept apart from the mark, so that a mark which cannot be read still has one. */
  readonly name: string;
  /** Null if it is damaged, or of a newer version. */
  readonly mark: Mark | null;
  readonly isStopped: boolean;
  readonly note: string | undefined;
}

export interface Survey {
  readonly identity: string;
  readonly base: string;
  /** By Juju's name. */
  readonly architecture: string;
  /** The least by which its clock is ahead of ours, or if negative, behind. */
  readonly skewMs: number;
  /** These four are empty if the host has none. */
  readonly glibc: string;
  readonly systemd: string;
  readonly fetcher: string;
  readonly occupant: string;
  /** MiB in /var/lib. NaN if it cannot tell. */
  readonly freeDisk: number;
  /** The one at which SSH reached it comes first. */
  readonly addresses: readonly string[];
  readonly claim: Claim | undefined;
}

const architectures = { x86_64: "amd64", aarch64: "arm64", ppc64le: "ppc64el", armv7l: "armhf", i686: "i386" };

/** Always the same text for the same mark, since the host's shell compares it. */
export function formatMark({ version, controller, model, machine, attempt, name, role }: Mark): string {
  return JSON.stringify({ version, controller, model, machine, attempt, name, role });
}

function parseMark(text: string): Mark | null {
  try {
    const mark = JSON.parse(text) as Mark;
    const fields = [mark.controller, mark.model, mark.machine, mark.attempt, mark.name];
    const isWhole = mark.version === 1 && fields.every((field) => typeof field === "string");
    return isWhole && formatMark(mark) === text ? mark : null;
  } catch {
    return null;
  }
}

export function readSurvey(output: string, times: { askedAt: number; answeredAt: number }): Survey {
  const lines = new Map([...output.matchAll(/^(\w+) (.*)$/gm)].map(([, key, value = ""]) => [key, value.trim()]));
  const get = (key: string): string => lines.get(key) ?? "";
  const time = Number(get("time")) * 1000;
  const [, , reachedAt = ""] = get("connection").split(" ");
  const addresses = [reachedAt, get("address")].filter((address) => address && !/^(127\.|::1$|fe80:)/.test(address));
  const note = lines.has("note") ? Buffer.from(get("note"), "base64").toString() : undefined;
  return {
    identity: `host ${get("identity")}`,
    base: get("base"),
    architecture: own(architectures, get("machine")) ?? get("machine"),
    skewMs: Math.max(0, time - times.answeredAt) + Math.min(0, time + 1000 - times.askedAt),
    glibc: get("glibc").replace("glibc ", ""),
    systemd: get("systemd"),
    fetcher: get("fetcher"),
    occupant: get("occupant"),
    freeDisk: Math.floor(Number.parseInt(get("free"), 10) / 1024),
    addresses: [...new Set(addresses)],
    claim: lines.has("mark")
      ? { id: get("id"), name: get("name"), mark: parseMark(get("mark")), isStopped: lines.has("stopped"), note }
      : undefined,
  };
}
