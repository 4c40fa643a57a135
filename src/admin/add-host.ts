/** Makes a machine of a host that the user can log in to. The controller never logs in, so the client installs. */
import { accessSync, constants } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import type { Check } from "../base/checks.ts";
import { formatDuration } from "../base/duration.ts";
import { asGrigriError, describeError, GrigriError, hasCode } from "../base/errors.ts";
import type { Mark } from "../base/instances.ts";
import type { Connection } from "../client/connection.ts";
import { checkFetcher, checksOfHost } from "../clouds/manual/checks.ts";
import { Host } from "../clouds/manual/host.ts";
import { ManualCloud } from "../clouds/manual/manual-cloud.ts";
import type { Survey } from "../clouds/manual/survey.ts";
import { removalScript } from "../host/ssh-host-paths.ts";
import type { Changed } from "../protocol/results.ts";
import type { Reporter } from "./reporter.ts";

const lookEveryMs = 200;
const readLogEveryMs = 3000;
/** The host fetches Node from the controller, perhaps over a slow line. */
const arrivalMs = 600_000;
/** One failure may be a controller's restart. */
const failuresTolerated = 2;
const forgetMs = 5000;
const linesShown = 8;

export interface AddHostRequest {
  readonly connection: Connection;
  readonly model: string;
  readonly destination: string;
  /** A path. */
  readonly privateKey?: string | undefined;
  readonly reporter: Reporter;
  /** Once it aborts, the add is undone. */
  readonly signal: AbortSignal;
}

/** Resolves once the agent has enrolled. If it rejects, it has undone its work, or warned of what is left. */
export async function addHost(request: AddHostRequest): Promise<Changed> {
  const { connection, model, privateKey, reporter, signal } = request;
  if (privateKey !== undefined) checkReadable(privateKey);
  const host = new Host(request.destination, { privateKey });
  reporter.step(`Checking ${host.name}`);
  const { base, architecture } = await examine(request, host);
  if (signal.aborted) throw interrupted(host);

  const added = await connection.call("add-host", { model, destination: host.name, base, architecture });
  const { mark, script, changes, warnings } = added;
  try {
    reporter.step(`Installing the agent on ${host.name}`);
    await new ManualCloud(host).create({ mark, script });
    await awaitAgent(request, host, mark);
    return { changes, warnings };
  } catch (error) {
    // Ctrl-C ends ssh too, whose failure is then beside the point.
    const failure = signal.aborted ? interrupted(host) : asGrigriError(error);
    reporter.step(`Undoing the add, because it failed: ${failure.message}`);
    await undo(request, host, mark);
    throw failure;
  }
}

function interrupted({ name }: Host): GrigriError {
  return new GrigriError("cancelled", `${name} was not added: the command was interrupted`);
}

function checkReadable(path: string): void {
  try {
    accessSync(path, constants.R_OK);
  } catch (cause) {
    throw new GrigriError("not-found", `cannot read the private key ${path}`, { cause, detail: describeError(cause) });
  }
}

async function examine({ connection, model, reporter }: AddHostRequest, host: Host): Promise<Survey> {
  const info = await connection.call("show-model", { model });
  let survey = await host.look();
  const mark = survey.claim?.mark;
  const isOfModel = mark?.controller === info.controllerUuid && mark.model === info.uuid;
  if (isOfModel && info.machines.some(({ id, instance }) => id === mark.machine && instance === null)) {
    reporter.step(`Clearing away what an earlier command left on ${host.name}`);
    await host.remove({ mark, id: null });
    survey = await host.look();
  }
  requirePassed(host, [...checksOfHost(host.name, survey, {}), checkFetcher(host.name, survey)], reporter);
  return survey;
}

function requirePassed({ name }: Host, checks: readonly Check[], reporter: Reporter): void {
  for (const { result, message, hint } of checks)
    if (result === "warning") reporter.warn(hint ? `${message}; ${hint}` : message);
  const problems = checks
    .filter(({ result }) => result === "failed")
    .map(({ message, detail, hint }) => ({ message: detail ? `${message}: ${detail}` : message, hint }));
  if (problems.length > 0) throw new GrigriError("cloud-refused", `cannot add ${name}`, { problems });
}

async function awaitAgent(request: AddHostRequest, host: Host, mark: Mark): Promise<void> {
  const { connection, model, reporter, signal } = request;
  const startedAt = performance.now();
  let [log, readAt] = ["", startedAt];
  reporter.step(`Waiting for the agent on ${host.name}`);
  for (; ; await pause(lookEveryMs, undefined, { signal })) {
    const machine = (await connection.call("show-model", { model })).machines.find(({ id }) => id === mark.machine);
    if (!machine) throw new GrigriError("conflict", `machine ${mark.machine} was removed while it was being added`);
    if (machine.instance !== null) return;
    // Judged only now, since an agent that has arrived outranks any failures on its way.
    const failure = diagnose(host.name, log, performance.now() - startedAt);
    if (failure) throw failure;
    if (performance.now() - readAt < readLogEveryMs) continue;
    log = (await new ManualCloud(host).bootLog({ mark, id: null }).catch(() => log)).trim();
    readAt = performance.now();
    const reason = `waiting for its agent, whose journal ends: ${log.split("\n").at(-1)}`;
    reporter.progress({ unmet: [{ subject: `machine ${mark.machine}`, reason }], total: 1 });
  }
}

/** Goes by what systemd and the agent's launcher have logged. */
export function diagnose(host: string, log: string, waitedMs: number): GrigriError | undefined {
  const detail = [...new Set(log.split("\n"))].slice(-linesShown).join("\n");
  // The launcher goes on to the controller's next address, and comes back to one only if all have failed.
  const misses = [...log.matchAll(/^cannot fetch \S+ from the controller at (\S+);/gm)];
  if (misses.some(([line]) => misses.filter(([other]) => other === line).length > failuresTolerated)) {
    const addresses = [...new Set(misses.map(([, address]) => address))].join(" or ");
    const hint = "give the host a route to the controller, and let that port through any firewall on the way";
    return new GrigriError("unreachable", `${host} cannot fetch the agent from the controller at ${addresses}`, {
      detail,
      hint,
    });
  }
  if ((log.match(/Main process exited/g) ?? []).length > failuresTolerated) {
    const hint = "the host needs 256 MiB of free memory, and must allow programs to run from /var/lib";
    return new GrigriError("cloud-failed", `the agent on ${host} keeps stopping`, { detail, hint });
  }
  if (waitedMs < arrivalMs) return undefined;
  return new GrigriError("timeout", `the agent on ${host} did not arrive within ${formatDuration(arrivalMs)}`, {
    detail,
    hint: "check the network between the host and the controller, and its MTU",
  });
}

/** The host goes first: while the machine is there, the controller's note names the host. */
async function undo({ connection, model, reporter }: AddHostRequest, host: Host, mark: Mark): Promise<void> {
  const { machine } = mark;
  await host.remove({ mark, id: null }).catch((error) => {
    if (hasCode(error, "not-ours")) return;
    reporter.warn(`${describeError(error)}; to clean ${host.name}, run on it: sudo ${removalScript}`);
  });
  const isListed = async (): Promise<boolean> =>
    (await connection.call("show-model", { model })).machines.some(({ id }) => id === machine);
  try {
    if (await isListed()) await connection.call("remove-machine", { model, machines: [machine], force: true });
    const deadline = performance.now() + forgetMs;
    while ((await isListed()) && performance.now() < deadline) await pause(lookEveryMs);
  } catch (error) {
    reporter.warn(`${describeError(error)}; to finish, run: grigri remove-machine ${machine} --force`);
  }
}
