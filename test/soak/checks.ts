/** What must come true by itself, once the faults stop. */
import { setTimeout as pause } from "node:timers/promises";
import type { StatusDocument } from "../../src/protocol/status.ts";
import type { Model } from "../e2e/harness/model.ts";
import type { Diary } from "./diary.ts";
import type { Ground } from "./ground.ts";
import { isAgent } from "./kills.ts";
import {
  type Facts,
  type Ledger,
  livingApplications,
  livingUnits,
  secretNames,
  settledFacts,
  toldBy,
} from "./ledger.ts";

/** A failed hook is retried within 5 minutes, but an instance without its agent gets 5 before a restart, and 5 after. */
export const recoveryMs = 720_000;
/** A model can look settled before its controller has noticed the last fault. */
const doubtMs = 45_000;

export interface Subject {
  readonly ground: Ground;
  readonly diary: Diary;
  readonly model: Model;
  readonly ledger: Ledger;
}

/** Resolves to whether the model settled. */
export async function checkUp(subject: Subject): Promise<boolean> {
  const { ground, diary, model, ledger } = subject;
  let [complaints, facts, settledAt] = [["it was never looked at"], {}, Number.POSITIVE_INFINITY];
  const deadline = performance.now() + recoveryMs;
  while (complaints.length > 0 && performance.now() < Math.min(deadline, settledAt + doubtMs)) {
    try {
      await settle(model, diary);
      settledAt = Math.min(settledAt, performance.now());
      const status = await model.status();
      facts = { ...settledFacts(status), ...(await secretFacts(model)) };
      complaints = [...ledger.breaches(facts), ...unitFaults(status), ...(await instanceFaults(subject, status))];
    } catch (error) {
      [complaints, settledAt] = [[`the model does not settle: ${error.message}`], Number.POSITIVE_INFINITY];
    }
    if (complaints.length > 0) await pause(5000);
  }
  complaints.push(...(await ground.meddlings()).map((line) => `a user's instance was changed: ${line}`));
  const logs = await readLogs(subject);
  if (complaints.length > 0) diary.found(complaints.join("\n"), `${await evidence(model)}\n${logs}`);
  ledger.note(facts, true);
  diary.count("check-ups", complaints.length > 0 ? "failed" : "passed");
  return settledAt < Number.POSITIVE_INFINITY;
}

export async function readLogs({ ground, diary, model }: Subject): Promise<string> {
  const { stdout } = await model.attempt("debug-log", "--firehose", "--replay", "--no-tail");
  const logs = `${stdout}\n${await ground.output()}`;
  diary.searchForBugs("a log", logs);
  return logs;
}

export async function evidence(model: Model): Promise<string> {
  const parts = [];
  for (const [command, ...flags] of [["why"], ["status", "--format=yaml"], ["history"]]) {
    const { stdout, stderr } = await model.attempt(command, ...flags);
    parts.push(`$ grigri ${command}\n${stdout}${stderr}`);
  }
  return parts.join("\n");
}

/** The one help that is given: a staged refresh halts at a killed hook, and is meant to wait for a user then. */
async function settle(model: Model, diary: Diary): Promise<void> {
  const { status, stderr } = await model.attempt("wait", "--timeout=60s");
  diary.searchForBugs("wait", stderr);
  for (const [, application] of stderr.matchAll(/grigri refresh (\w+) --resume/g)) {
    diary.write(`resuming the refresh of ${application}`);
    await model.attempt("refresh", application, "--resume", "--force");
  }
  if (status !== 0) throw new Error(stderr);
}

async function secretFacts(model: Model): Promise<Facts> {
  const read = async (name: string): Promise<string> => {
    const { status, stdout, stderr } = await model.attempt("show-secret", name, "--reveal", "--format=json");
    if (status !== 0) return /not found/.test(stderr) ? "gone" : stderr;
    return Object.values<{ content: { Data: Facts } }>(JSON.parse(stdout))[0].content.Data.word;
  };
  return Object.fromEntries(await Promise.all(secretNames.map(async (name) => [`secret ${name}`, await read(name)])));
}

function unitFaults(status: StatusDocument): string[] {
  return livingApplications(status).flatMap((application) => {
    const units = livingUnits(status, [application]);
    const leaders = units.filter(([, { leader }]) => leader).length;
    const wanted = { installs: "+", data: "kept", peers: "+".repeat(Math.max(0, units.length - 1)) };
    const wrong = units.flatMap(([name, unit]) =>
      Object.entries(wanted).flatMap(([key, value]) => {
        const told = toldBy(unit)[key] ?? "";
        return told === value ? [] : `${name} has ${key} "${told}", and should have "${value}"`;
      }),
    );
    return leaders === Math.min(1, units.length) ? wrong : [...wrong, `${application} has ${leaders} leaders`];
  });
}

async function instanceFaults({ ground }: Subject, { machines }: StatusDocument): Promise<string[]> {
  const instances = await ground.instances();
  const found = instances.filter(({ mark }) => !mark.role).map(({ name, mark }) => `${mark.machine}=${name}`);
  const recorded = Object.entries(machines).map(([id, machine]) => `${id}=${machine["instance-id"]}`);
  const agents = ground.processes().filter((each) => isAgent(each)).length;
  return [
    ...(`${found.sort()}` === `${recorded.sort()}` ? [] : [`the cloud has [${found}], and the model [${recorded}]`]),
    ...(agents === instances.length ? [] : [`${agents} agents run on ${instances.length} instances`]),
  ];
}
