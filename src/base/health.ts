/** What `doctor` reports, and its verdicts on a controller's host, which a client can also reach by itself. */
import { formatDuration } from "./duration.ts";
import { count } from "./names.ts";

/** Something amiss, or that cannot be checked. */
export interface Finding {
  /** An `unknown` instance is ours, and can be adopted or harvested. A `copy` is a user's, and is left alone. */
  readonly kind:
    | "controller"
    | "disk"
    | "certificate"
    | "clock"
    | "credential"
    | "cloud"
    | "agent"
    | "stuck"
    | "throttled"
    | "unknown"
    | "volume"
    | "copy"
    | "unreadable"
    | "firewall"
    | "foreign"
    | "logs";
  readonly subject: string;
  readonly reason: string;
  /** Its fix. */
  readonly next?: string | undefined;
}

/** What users did on purpose is listed, but is no fault. */
export const isFault = ({ kind }: Finding): boolean => kind !== "copy" && kind !== "foreign";

/** One topic of the report. `well` is what to say of it if no finding is a fault. */
export type Topic = Readonly<{ name: string; well: string; findings: readonly Finding[] }>;

export type Expiry = Readonly<{ subject: string; from: number; to: number; fix: string }>;

export interface FolderHealth {
  readonly path: string;
  /** In bytes. */
  readonly disk: Readonly<{ free: number; size: number; hasInodes: boolean }>;
  /** Or why they cannot be read. */
  readonly certificates: readonly Expiry[] | string;
  /** The end of the daemon's own output. */
  readonly output: readonly string[];
}

export type ForwardingHealth = Readonly<{
  model: string;
  error: string | undefined;
  /** When the oldest line that the receiver lacks arrived. */
  waitingSince: number | undefined;
}>;

export interface HostHealth extends FolderHealth {
  /** Why the log book is losing entries. */
  readonly logFailure: string | undefined;
  readonly forwarding: readonly ForwardingHealth[];
}

const dayMs = 86_400_000;
const leastFreeBytes = 2 ** 30;
const expiryNoticeDays = 30;
const mostSkewMs = 10_000;

const dateOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
const gibibytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`;

export function diskTopic({ path, disk }: Pick<FolderHealth, "path" | "disk">, isShort = false): Topic {
  const well = `${gibibytes(disk.free)} of ${gibibytes(disk.size)} free`;
  const isLow = isShort || disk.free < Math.min(leastFreeBytes, disk.size / 10);
  const reason = isLow
    ? `only ${Math.floor(disk.free / 2 ** 20)} MiB is free${isShort ? ", so changes are refused" : ""}`
    : "it has no inodes left";
  const next = "delete other files there, or enlarge it; on a full disk the controller accepts only removals";
  const findings: Finding[] =
    isLow || !disk.hasInodes ? [{ kind: "disk", subject: `the disk of ${path}`, reason, next }] : [];
  return { name: "disk", well, findings };
}

export function certificateTopic(certificates: FolderHealth["certificates"], now: number): Topic {
  const [name, kind] = ["certificates", "certificate"] as const;
  if (typeof certificates === "string") {
    const next = "restore the controller from a backup";
    return {
      name,
      well: "",
      findings: [{ kind, subject: "the controller's certificates", reason: certificates, next }],
    };
  }
  const findings = certificates.flatMap(({ subject, from, to, fix }): Finding[] => {
    if (now < from)
      return [{ kind, subject, reason: `it is not valid until ${dateOf(from)}`, next: "check the clock" }];
    if (to - now > expiryNoticeDays * dayMs) return [];
    return [{ kind, subject, reason: `it ${to < now ? "expired" : "expires"} on ${dateOf(to)}`, next: fix }];
  });
  const first = Math.min(...certificates.map(({ to }) => to));
  return { name, well: certificates.length > 0 ? `valid until ${dateOf(first)} or later` : "none", findings };
}

export function clockFindings(subject: string, aheadMs: number): Finding[] {
  if (Math.abs(aheadMs) <= mostSkewMs) return [];
  const reason = `its clock is ${formatDuration(Math.abs(aheadMs))} ${aheadMs > 0 ? "ahead of" : "behind"} the controller's`;
  return [{ kind: "clock", subject, reason, next: 'run "timedatectl set-ntp true" on whichever is wrong' }];
}

export type Verdict = Readonly<{ name: string; result: "ok" | "failed" | "skipped"; message: string }>;

export function verdictOn({ name, well, findings }: Topic): Verdict {
  const faults = findings.filter(isFault).length;
  return faults > 0
    ? { name, result: "failed", message: count(faults, "problem") }
    : { name, result: "ok", message: well };
}

export const topicNames: readonly string[] =
  "controller members disk certificates clocks credentials agents progress charms leaks firewall logs".split(" ");
