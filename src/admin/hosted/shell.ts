/** A way into a controller's instance: the cloud's own if it has one, else SSH. */
import { setTimeout as pause } from "node:timers/promises";
import { formatDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import type { Instance } from "../../base/instances.ts";
import type { Cloud, InstanceRef } from "../../clouds/cloud.ts";
import { type Outcome, SshError, type SshFault, sshExec, sshFaults, sshWriteFile } from "../../host/ssh.ts";
import type { SshKeys } from "../../host/ssh-keys.ts";
import type { BootstrapLog } from "../bootstrap-log.ts";
import { tellStall } from "./stall.ts";

const retryMs = 500;
/** Since OpenSSH 9.8, sshd charges this long for such a try, and shuts out a client that comes back sooner too often. */
const penaltyMs: Partial<Record<SshFault, number>> = { "wrong-host-key": 1000, denied: 5000 };
const lookEveryMs = 10_000;
/** Until then, any fault is what a machine that is booting would show. */
const usualBootMs = 60_000;
/** sshd drops some connections once ten are logging in. */
const mostConnections = 4;
const mostRefusals = 20;

export interface Shell {
  exec(command: readonly string[]): Promise<Outcome>;
  writeFile(path: string, content: Uint8Array, mode: number): Promise<void>;
}

export interface ShellOptions {
  readonly cloud: Cloud;
  readonly ref: InstanceRef;
  readonly keys: SshKeys;
  readonly timeoutMs: number;
  readonly reporter: BootstrapLog;
}

export const needsSsh = ({ hosting }: Cloud): boolean => !(hosting?.exec && hosting.writeFile);

export async function openShell(options: ShellOptions): Promise<Shell> {
  const { cloud, ref, keys } = options;
  const { hosting } = cloud;
  if (hosting?.exec && hosting.writeFile) {
    return { exec: hosting.exec.bind(hosting, ref), writeFile: hosting.writeFile.bind(hosting, ref) };
  }
  const login = keys.login(await awaitSshd(options));
  const lanes: Promise<unknown>[] = Array(mostConnections).fill(Promise.resolve());
  const inTurn = <T>(call: () => Promise<T>): Promise<T> => {
    const result = (lanes.shift() as Promise<unknown>).then(() => despiteRestarts(call));
    lanes.push(result);
    return result;
  };
  return {
    exec: (command) => inTurn(() => sshExec(login, command)),
    writeFile: (path, content, mode) => inTurn(() => sshWriteFile(login, path, content, mode)),
  };
}

/** cloud-init may restart sshd later in the first boot. */
async function despiteRestarts<T>(call: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof SshError && error.fault === "refused" && tries < mostRefusals)) throw error;
    }
    await pause(retryMs);
  }
}

/** Returns the first address at which the instance proves itself. Whatever shows another key is sent nothing. */
async function awaitSshd({ cloud, ref, keys, timeoutMs, reporter }: ShellOptions): Promise<string> {
  const startedAt = performance.now();
  const faults = new Map<string, SshError>();
  const probing = new Set<string>();
  const warned = new Set<string>();
  let instance = await look(cloud, ref);
  const subject = `instance ${instance.displayName ?? ref.mark.name}`;
  let lookedAt = startedAt;
  let settled: { address: string } | { error: unknown } | undefined;
  // Each address goes at its own pace, since one that drops packets takes seconds to fail.
  const probe = (address: string): void => {
    probing.add(address);
    sshExec(keys.login(address), ["true"])
      .then(() => {
        settled ??= { address };
      })
      .catch((error) => {
        if (error instanceof SshError) faults.set(address, error);
        else settled ??= { error };
        const restMs = (error instanceof SshError && penaltyMs[error.fault]) || 0;
        setTimeout(() => probing.delete(address), restMs).unref();
      });
  };

  reporter.stage("SSH", `Waiting for SSH on ${subject}`);
  for (; !settled; await pause(retryMs)) {
    const addresses = [...(instance.publicAddress ? [instance.publicAddress] : []), ...instance.addresses];
    const waited = performance.now() - startedAt;
    const { reason, hint } = diagnose([...faults.values()], instance, cloud.firewall !== undefined);
    if (waited > timeoutMs && addresses.every((address) => faults.has(address))) {
      const isCutOff = [...faults.values()].every(({ fault }) => fault === "no-answer" || fault === "broken");
      throw new GrigriError(
        "bootstrap-failed",
        `${isCutOff ? "the path from this host to the controller is broken: " : ""}cannot log in to ${subject} within ${formatDuration(timeoutMs)}: ${reason}`,
        {
          detail: [...faults].map(([address, { detail }]) => `${address}: ${detail}`).join("\n"),
          hint,
        },
      );
    }
    if (faults.size > 0) reporter.progress({ unmet: [{ subject, reason }], total: 1 });
    if (faults.size > 0 && waited > Math.min(usualBootMs, timeoutMs / 4) && !warned.has(reason)) {
      warned.add(reason);
      const seen = `${subject} runs, at ${addresses.join(" and ")}, but after ${formatDuration(waited)} ${reason}`;
      tellStall(cloud, instance, `${seen}\nhint: ${hint}`, reporter);
    }
    for (const address of addresses) if (!probing.has(address)) probe(address);
    if (performance.now() - lookedAt < lookEveryMs) continue;
    instance = await look(cloud, ref, instance);
    lookedAt = performance.now();
  }
  reporter.progress({ unmet: [], total: 0 });
  if ("error" in settled) throw settled.error;
  return settled.address;
}

/** A public address may come late, and an instance may die as it boots. */
async function look(cloud: Cloud, { id, mark }: InstanceRef, earlier?: Instance): Promise<Instance> {
  const listed = await cloud.list(mark.controller).catch((error) => (earlier ? [earlier] : Promise.reject(error)));
  const instance = listed.find((each) => each.id === id && each.name === mark.name);
  if (instance && ["running", "busy", "unknown"].includes(instance.state)) return instance;
  throw new GrigriError(
    "bootstrap-failed",
    `cannot log in to instance ${instance?.displayName ?? mark.name}: it is ${instance?.state ?? "gone"}`,
    {
      detail: instance?.fault,
      hint: "it crashed as it booted, or someone stopped or deleted it; run this command again",
    },
  );
}

/** Goes by the address that got furthest. */
function diagnose(
  errors: readonly SshError[],
  { publicAddress, addresses }: Instance,
  hasFirewall: boolean,
): { reason: string; hint: string } {
  if (!publicAddress && addresses.length === 0) {
    return { reason: "it has no address", hint: "check that its network gives it one" };
  }
  const allow = "check that ssh-allow includes this host's address, as the cloud sees it";
  const route = `that this host has a route to the subnet of ${publicAddress ?? addresses.join(" or ")}`;
  const publicIp = 'if its network is private, add --bootstrap-constraints "allocate-public-ip=true"';
  const cloudInit = "the image needs cloud-init, which must be able to fetch its user data";
  const diagnoses: Record<SshFault, readonly [string, string]> = {
    "no-answer":
      publicAddress || !hasFirewall
        ? [
            "its port 22 does not answer",
            hasFirewall ? `${allow}, and ${route}` : `check ${route}, and any firewall on the way`,
          ]
        : ["its port 22 does not answer, and it has no public address", `${publicIp}; otherwise ${allow}`],
    refused: ["nothing listens on its port 22", "the image needs an sshd that starts at boot"],
    broken: ["its SSH connections break", "check the network's MTU, and any proxy or firewall on the way"],
    "wrong-host-key": [
      "it does not show the host key that it was given",
      `${cloudInit}; otherwise another machine is answering at that address`,
    ],
    denied: ["it does not accept this client's key", "the image's sshd must let root log in with a key"],
  };
  const furthest = sshFaults.findLast((fault) => errors.some((error) => error.fault === fault)) ?? "no-answer";
  const [reason, hint] = diagnoses[furthest];
  return { reason, hint };
}
