/** What `ssh` and `scp` share. */
import { setTimeout as pause } from "node:timers/promises";
import { noHostKeys } from "../admin/ssh/diagnosis.ts";
import type { Ending, Route, Visit } from "../admin/ssh/visit.ts";
import type { Option, Target } from "../admin/ssh/words.ts";
import { GrigriError } from "../base/errors.ts";
import type { SshHost } from "../protocol/ssh.ts";
import { showFailure } from "./failure.ts";
import { type FlagValues, optionalToggle, toggle } from "./flags.ts";
import { modelFlag, openModel } from "./session.ts";
import { note } from "./terminal.ts";

const patienceMs = 20_000;
const retryMs = 500;

export const sshFlags = {
  ...modelFlag,
  proxy: optionalToggle("Go through the controller's machine (default: the setting proxy-ssh)"),
  "no-host-key-checks": toggle("Accept any host key, and so any host that has the address"),
};

function keyless(host: SshHost | undefined): SshHost | undefined {
  return host && (keyless(host.via) ?? (host.hostKeys.length === 0 ? host : undefined));
}

export async function planVisit(flags: FlagValues<typeof sshFlags>, options: readonly Option[]): Promise<Visit> {
  const { connection, model } = await openModel(flags.model);
  const checksHostKeys = !flags["no-host-key-checks"];
  /** Waits a little, since a new machine's agent may arrive before its host keys are made. */
  const routeTo = async ({ name }: Target): Promise<Route> => {
    const deadline = performance.now() + patienceMs;
    for (let tries = 0; ; tries++) {
      const route = await connection.call("ssh-route", { model, target: name, proxy: flags.proxy });
      if (route.kind === "local") return route;
      const isOverdue = performance.now() > deadline;
      if (route.kind === "pending") {
        const hint = `see what it waits for: grigri why ${route.machine}`;
        if (isOverdue) throw new GrigriError("unavailable", `machine ${route.machine} has not started`, { hint });
        if (tries === 0) note(`Waiting for machine ${route.machine} to start`);
      } else {
        const host = checksHostKeys && keyless(route.host);
        if (!host) return route;
        if (isOverdue) throw noHostKeys(host);
        if (tries === 0) note(`Waiting for the SSH host keys of machine ${host.machine}`);
      }
      await pause(retryMs);
    }
  };
  return { options, checksHostKeys, routeTo };
}

export function exitCodeOf({ status, failure }: Ending): number {
  if (failure) showFailure(failure);
  return status;
}
