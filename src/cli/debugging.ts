/** What `debug-hooks` and `debug-code` share. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { isatty } from "node:tty";
import { ssh } from "../admin/ssh/visit.ts";
import { relationHookKinds, secretHookKinds, storageHookKinds, unitHookKinds } from "../base/hooks.ts";
import { applicationOf } from "../base/names.ts";
import { notFound } from "../base/suggest.ts";
import type { CharmDefinition } from "../charm/definition.ts";
import { packageFile } from "../host/installation.ts";
import { shellWords } from "../host/ssh.ts";
import sessionScript from "./debugging-session.pl";
import { type FlagValues, usageError } from "./flags.ts";
import { unitsIn } from "./render/status.ts";
import { openModel } from "./session.ts";
import { exitCodeOf, planVisit, type sshFlags } from "./ssh.ts";

type Flags = FlagValues<typeof sshFlags>;

/** Only the agent's own user can reach its socket. */
const asAgent = 'if [ -n "$GRIGRI_MACHINE_ROOT" ] || [ "$(id -u)" = 0 ]; then exec "$@"; else exec sudo "$@"; fi';

function sessionCommand(...args: string[]): string {
  return `exec ${shellWords(["sh", "-c", asAgent, "sh", "env", "PERL_BADLANG=0", "perl", "-e", sessionScript, "--", ...args])}`;
}

function catchable({ endpoints, storage, actions }: CharmDefinition): string[] {
  return [
    ...unitHookKinds,
    ...secretHookKinds,
    ...endpoints.flatMap(({ name }) => relationHookKinds.map((kind) => `${name}-${kind}`)),
    ...storage.flatMap(({ name }) => storageHookKinds.map((kind) => `${name}-${kind}`)),
    ...Object.keys(actions),
  ];
}

/** A client that is killed leaves its `ssh` running, so another process waits to end the session. Returns its dismissal. */
function guard(flags: Flags, model: string, unit: string, token: string): (isNeeded: boolean) => void {
  const route = [
    ...(flags.proxy === undefined ? [] : [`--proxy=${flags.proxy}`]),
    ...(flags["no-host-key-checks"] ? ["--no-host-key-checks"] : []),
  ];
  const end = [packageFile("bin/grigri"), "ssh", "-m", model, ...route, unit, sessionCommand("q", token, unit)];
  const child = spawn("/bin/sh", ["-c", 'read -r _ || exec "$@"', "sh", process.execPath, ...end], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  for (const emitter of [child, child.stdin]) emitter.on("error", () => {});
  child.unref();
  return (isNeeded) => void child.stdin.end(isNeeded ? "" : "\n");
}

/** With `at`, the hook itself runs. Without, a shell takes its place. */
export async function debug([target = "", ...names]: readonly string[], flags: Flags, at = ""): Promise<number> {
  if (!/^[a-z][a-z\d-]*\/(\d+|leader)$/.test(target))
    throw usageError(`${JSON.stringify(target)} is not a valid unit name`, "write one as web/0 or web/leader");
  const { connection, model } = await openModel(flags.model);
  const application = applicationOf(target);
  const known = catchable((await connection.call("application-charm", { model, application })).definition);
  const hooks = names.includes("*") ? [] : names;
  const odd = hooks.find((name) => !known.includes(name));
  if (odd !== undefined) throw notFound("hook or action", odd, known);

  const { status } = await connection.call("status", { model, only: [application] });
  const units = unitsIn(status).filter(([name]) => applicationOf(name) === application);
  const [unit] = units.find(([name, { leader }]) => name === target || (leader && target.endsWith("/leader"))) ?? [];
  if (unit === undefined)
    throw notFound(
      "unit",
      target,
      units.map(([name]) => name),
    );

  const token = randomUUID();
  const visit = await planVisit(flags, []);
  const dismiss = guard(flags, `${connection.name}:${model}`, unit, token);
  const command = sessionCommand("a", token, unit, at, isatty(0) ? "1" : "0", ...hooks);
  const ending = await ssh(visit, { target: { user: undefined, name: unit }, command, pty: true }).catch((error) => {
    dismiss(false);
    throw error;
  });
  // With any other status, the way in was cut, and the session may not know.
  dismiss(ending.status > 1 && !ending.failure);
  return exitCodeOf(ending);
}
