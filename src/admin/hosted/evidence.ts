/** What a failed bootstrap's instance can still tell. It is about to be removed, so all of it is read now. */
import { asGrigriError, describeError, GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import type { Cloud } from "../../clouds/cloud.ts";
import { bootLogTitle, gatherEvidence } from "../../engine/evidence.ts";
import type { BootstrapLog } from "../bootstrap-log.ts";
import { within } from "../waiting.ts";
import { type ControllerInstance, controllerInstances } from "./instance.ts";
import type { Shell } from "./shell.ts";

/** For each source. What has failed may well hang too. */
const readMs = 20_000;
const linesShown = 15;
const longestLine = 600;

const insideCommands: Strings = {
  "cloud-init output": "tail -n 200 /var/log/cloud-init-output.log",
  "controller log":
    "journalctl --no-pager -q -n 100 -u grigri-controller.service; tail -n 100 /var/lib/grigri/controller/daemon.log",
  "network, clock and disk": "ip -brief address; ip route; grep '^[a-z]' /etc/resolv.conf; date -u; df -h /var/lib",
};

export interface Scene {
  readonly cloud: Cloud;
  readonly controller: string;
  readonly log: BootstrapLog;
  /** If the client got as far as logging in. */
  readonly shell: Shell | undefined;
}

/** Saves the evidence. Until the client has logged in, the end of the boot log belongs to the diagnosis too. */
export async function withEvidence(cause: unknown, scene: Scene): Promise<GrigriError> {
  const { cloud, controller, log, shell } = scene;
  const error = asGrigriError(cause);
  log.progress({ unmet: [], total: 0 });
  log.step("Collecting the evidence of a failure");
  const listed = await within(readMs, controllerInstances(cloud, controller)).catch(() => []);
  let ending = "";
  for (const instance of listed.filter(({ state }) => state !== "parts")) {
    const evidence = await read(instance, scene);
    log.keep(instance.name, evidence);
    ending = log.cleaned(evidence[bootLogTitle] ?? "").trimEnd();
  }
  // A cloud may end the log with its own diagnosis, which the error has already.
  const isNews = (line: string): boolean => line.length < 40 || !`${error.detail}\n${error.hint}`.includes(line);
  const lines = ending.split("\n").filter(isNews).slice(-linesShown);
  if (!ending || shell) return error;
  const detail = [error.detail, "its boot log ends:", ...lines.map((line) => `  ${line.slice(0, longestLine)}`)];
  return new GrigriError(error.code, error.message, {
    ...error.toJSON(),
    detail: detail.filter(Boolean).join("\n"),
    cause: error,
  });
}

async function read(instance: ControllerInstance, { cloud, shell }: Scene): Promise<Strings> {
  const { id, mark, displayName: name, state, addresses, publicAddress, fault, advice, events = [] } = instance;
  const listed = Object.entries({ id, name, state, addresses: addresses.join(" "), publicAddress, fault, advice })
    .flatMap(([key, value]) => (value ? `${key}: ${value}` : []))
    .concat(events);
  const inside = async ([title, script]: [string, string]): Promise<Strings | undefined> => {
    const output = shell?.exec(["sh", "-c", script]).then((outcome) => outcome.output);
    return output && { [title]: await within(readMs, output).catch(describeError) };
  };
  const sources = await Promise.all([
    within(readMs, gatherEvidence(cloud, { id, mark })).catch((error) => ({ "the cloud's": describeError(error) })),
    ...Object.entries(insideCommands).map(inside),
  ]);
  return Object.assign({ "as the cloud lists it": listed.join("\n") }, ...sources);
}
