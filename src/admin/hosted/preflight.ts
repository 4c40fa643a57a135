/** Whether a cloud could make the controller's instance. It only reads. */
import { anyFailed, type Check, check } from "../../base/checks.ts";
import { asGrigriError, GrigriError } from "../../base/errors.ts";
import type { CloudFacts } from "../../base/instances.ts";
import { chooseBase } from "../../charm/base.ts";
import type { Cloud, Wanted } from "../../clouds/cloud.ts";
import { checkSshClient } from "../../host/ssh-keys.ts";
import { checkAgentRunsOn } from "../../model/agent-platform.ts";
import { needsSsh } from "./shell.ts";

export interface Wish extends Omit<Wanted, "base"> {
  readonly cloud: string;
  /** Each is undefined if the user named none. */
  readonly base: string | undefined;
  readonly defaultBase: string | undefined;
}

export interface Examined {
  readonly checks: Check[];
  /** Absent if a check has failed. */
  readonly found?: Readonly<{ facts: CloudFacts; base: string }>;
}

/** With one of these, the cloud cannot be described either, and says so no better. */
const waysIn = ["endpoint", "tls", "clock", "credential"];

export async function examineCloud(cloud: Cloud, wish: Wish): Promise<Examined> {
  const [examined, client] = await Promise.all([
    examine(cloud, wish),
    needsSsh(cloud) ? [await check("ssh", () => checkSshClient().then(() => "this host has an SSH client"))] : [],
  ]);
  const checks = [...examined.checks, ...client];
  return anyFailed(checks) ? { checks } : { ...examined, checks };
}

async function examine(cloud: Cloud, wish: Wish): Promise<Examined> {
  const { constraints, settings, placement } = wish;
  const baseOn = (bases: CloudFacts["bases"]): string =>
    chooseBase(undefined, wish.base, {
      ...{ cloud: wish.cloud, bases, architecture: "" },
      ...{ modelDefault: wish.defaultBase, force: false },
    });
  const checksFor = async (base: string): Promise<Check[]> =>
    (await cloud.checks?.({ base, constraints, settings, placement })) ?? [];

  // Most clouds have the usual base, so the checks need not wait for a description that may never come.
  const usual = baseOn(null);
  const described = cloud.describe().catch(asGrigriError);
  const first = await checksFor(usual);
  if (anyFailed(first.filter(({ name }) => waysIn.includes(name)))) return { checks: first };
  const facts = await described;
  if (facts instanceof GrigriError)
    return { checks: withNew(first, await check("cloud", () => Promise.reject(facts))) };

  const isOffered = !wish.base || (facts.bases?.includes(usual) ?? true);
  const base = isOffered ? baseOn(facts.bases) : usual;
  const theirs = base === usual ? first : await checksFor(base);
  const ours = await Promise.all([
    check("image", async () => {
      if (!isOffered) throw refusal(wish, `image of ${base}`, facts.bases ?? []);
      checkAgentRunsOn(base);
      return "";
    }),
    check("constraints", async () => checkConstraints(wish, facts)),
    check("placement", async () => checkPlacement(wish, facts)),
  ]);
  return { checks: ours.filter(({ result }) => result !== "ok").reduce(withNew, theirs), found: { facts, base } };
}

/** The cloud's own words on a fault are the better ones. */
function withNew(checks: Check[], added: Check): Check[] {
  const isTold = anyFailed(checks.filter(({ name, message }) => name === added.name || message === added.message));
  if (isTold) return checks;
  return [...checks.filter(({ name, result }) => name !== added.name || result !== "ok"), added];
}

function refusal({ cloud }: Wish, what: string, has: readonly string[]): GrigriError {
  return new GrigriError("unsupported", `cloud "${cloud}" has no ${what}`, { hint: `it has: ${has.join(", ")}` });
}

function checkConstraints(wish: Wish, facts: CloudFacts): string | Omit<Check, "name"> {
  const { arch, ...others } = wish.constraints;
  const architectures = facts.architectures ?? [facts.architecture];
  if (arch && !architectures.includes(arch)) throw refusal(wish, `machines with arch=${arch}`, architectures);
  const ignored = Object.keys(others).filter((key) => !facts.constraints.includes(key));
  if (ignored.length === 0) return "";
  return { result: "warning", message: `cloud "${wish.cloud}" ignores these constraints: ${ignored.join(", ")}` };
}

function checkPlacement({ cloud, placement }: Wish, facts: CloudFacts): string {
  if (placement === undefined || facts.machines === "named") return "";
  throw new GrigriError("unsupported", `cloud "${cloud}" cannot be asked for a machine by its name`, {
    hint: facts.zones.length > 0 ? "leave out --to, or give it zone=NAME" : "leave out --to",
  });
}
