/** The two network paths that a controller needs, each tried alone so that the broken one can be named. */
import { setTimeout as pause } from "node:timers/promises";
import type { Place } from "../../base/cloud-definition.ts";
import { formatDuration } from "../../base/duration.ts";
import { type ErrorJson, GrigriError, hasCode } from "../../base/errors.ts";
import { Connection } from "../../client/connection.ts";
import type { ControllerRecord } from "../../client/files.ts";
import type { Reporter } from "../reporter.ts";
import type { Shell } from "./shell.ts";

const cloudMs = 40_000;
/** The controller is serving by then, so this allows only for a route that is still settling. */
const reachMs = 10_000;
/** What `timeout` exits with. */
const timedOut = 124;
const notableSkewMs = 60_000;

export interface Instance {
  readonly name: string;
  readonly shell: Shell;
  /** The installation's folder, with the controller's files in place. */
  readonly home: string;
}

/** A check that cannot even run says nothing of the network: the start that follows shows why. */
export async function checkWayToCloud(instance: Instance, place: Place, timeoutMs: number): Promise<void> {
  const { name, shell, home } = instance;
  const seconds = Math.min(cloudMs, timeoutMs) / 1000;
  const program = [`${home}/node`, `${home}/dist/controller.mjs`, `${home}/controller`, "--check-cloud"];
  const { code, output } = await shell.exec(["timeout", `${seconds}`, ...program]);
  const fault = code === timedOut ? silence(seconds) : readFault(output);
  if (!fault) return;
  const skew = await skewOf(instance);
  const isCutOff = ["unreachable", "timeout"].includes(fault.code);
  const route = `give the instance's network a route to the cloud's endpoint and DNS for its name, or a proxy with --config juju-http-proxy=URL or juju-https-proxy=URL; an address that only this host can reach will not do`;
  const clock = skew && "fix NTP on whichever of the two is wrong";
  throw new GrigriError(
    "bootstrap-failed",
    `the path from the controller to the cloud's API is broken: instance ${name} cannot use cloud "${place.name}", though this host can`,
    {
      detail: [fault.message, fault.detail, skew].filter(Boolean).join("\n"),
      hint: isCutOff ? route : [clock, fault.hint && `on the instance: ${fault.hint}`].filter(Boolean).join("; "),
    },
  );
}

function silence(seconds: number): ErrorJson {
  return { code: "timeout", message: `no answer within ${formatDuration(seconds * 1000)}` };
}

/** Node may print warnings of its own around the answer. */
function readFault(output: string): ErrorJson | undefined {
  try {
    return JSON.parse(/^\{"error":.*/m.exec(output)?.[0] ?? "").error;
  } catch {
    return undefined;
  }
}

/** Empty if the clocks agree, or that cannot be told. */
async function skewOf({ name, shell }: Instance): Promise<string> {
  const { output = "" } = await shell.exec(["date", "+%s"]).catch(() => ({ output: undefined }));
  const aheadMs = Number.parseInt(output, 10) * 1000 - Date.now();
  if (!(Math.abs(aheadMs) >= notableSkewMs)) return "";
  const offset = `${Math.round(Math.abs(aheadMs) / 1000)} seconds ${aheadMs > 0 ? "ahead of" : "behind"}`;
  return `the clock of instance ${name} is ${offset} this host's`;
}

export async function checkWayToController(
  instance: Instance,
  { name, record }: { name: string; record: ControllerRecord },
  reporter: Reporter,
): Promise<void> {
  const deadline = performance.now() + reachMs;
  for (; ; await pause(250)) {
    try {
      await new Connection(record, name).call("controller", {});
      return reporter.progress({ unmet: [], total: 0 });
    } catch (cause) {
      if (!hasCode(cause, "unreachable")) throw cause;
      reporter.progress({ unmet: [{ subject: `controller "${name}"`, reason: cause.detail ?? "" }], total: 1 });
      if (performance.now() < deadline) continue;
      const message = `the path from this host to the controller is broken: it runs on instance ${instance.name}, and reaches the cloud's API, but this host cannot reach it there`;
      throw new GrigriError("bootstrap-failed", message, {
        cause,
        detail: [cause.detail, await skewOf(instance)].filter(Boolean).join("\n"),
        hint: "give this host a route to the instances' network, and let that port through any firewall on the way",
      });
    }
  }
}
