/** The way from this client to the cloud that holds a controller, and what to make of what is found there. */
import { describeError, GrigriError } from "../../base/errors.ts";
import { describeRule } from "../../base/firewall.ts";
import { count } from "../../base/names.ts";
import type { ClientFiles, ControllerRecord } from "../../client/files.ts";
import { openCloud } from "../../clouds/registry.ts";
import { findKept } from "../folder.ts";
import { placeFromFiles, reachPinned } from "../places.ts";
import { within } from "../waiting.ts";
import { type Condition, type CutOff, examine, type HomeCloud } from "./examine.ts";

export interface Subject {
  readonly files: ClientFiles;
  readonly name: string;
  readonly record: ControllerRecord;
  /** Replaces the way in that the client's files give. */
  readonly open?: () => Promise<HomeCloud>;
}

export interface Verdict {
  readonly cause: string;
  readonly hint: string;
}

const lookMs = 8000;

export async function openHome({ files, name, record, open }: Subject): Promise<HomeCloud> {
  if (open) return open();
  const manifest = findKept(files, name)?.manifest;
  return openCloud(
    manifest ? await reachPinned(files, manifest.cloud, manifest.credential) : placeFromFiles(files, record),
  );
}

function describeLoss({ group, port, missing, isTooWide }: CutOff): string {
  if (isTooWide) return "its baseline security group has been taken off its port, and has rules that its note lacks";
  if (!group) return "its baseline security group is missing";
  const losses = [
    ...(port.groups?.includes(group.id) ? [] : ["has been taken off its port"]),
    ...(missing.length > 0
      ? [`is missing ${count(missing.length, "rule")}: ${missing.map(describeRule).join(", ")}`]
      : []),
  ];
  return `its baseline security group ${group.name} ${losses.join(", and ")}`;
}

export function verdictOn(condition: Condition, { files, name, record }: Subject): Verdict {
  const cloud = `cloud "${record.cloud}"`;
  if (condition.is === "gone") {
    const hint = `to remove what it has left, run: grigri kill-controller ${name}`;
    if (findKept(files, name)) return { cause: `its instance is gone from ${cloud}`, hint };
    // Only the client that bootstrapped it has the place pinned.
    const cause = `${cloud}, as this client knows it, does not list its instance`;
    return { cause, hint: "either it is gone, or this client has another endpoint or project for that cloud" };
  }
  const { state, fault } = condition.instance;
  const instance = `its instance ${condition.instance.name}`;
  const elsewhere = "check the route from here to its address, and the controller's service on the instance";
  switch (condition.is) {
    case "not-running":
      return {
        cause: `${instance} is ${state}${fault ? `: ${fault}` : ""}`,
        hint: `start it on ${cloud}; if a teardown stopped it, finish that with: grigri kill-controller ${name}`,
      };
    case "portless":
      return {
        cause: `${instance} is running, but its network port is gone or has lost our mark`,
        hint: `look at its ports on ${cloud}`,
      };
    case "unnoted":
      return {
        cause: `${instance} is running, but carries no note of its baseline rules, so they cannot be checked or restored`,
        hint: `see that its security groups on ${cloud} admit ${record.addresses.join(", ")} and let it out; once it can reach the cloud, it repairs the rest unless firewall-mode is none`,
      };
    case "cut-off":
      return {
        cause: describeLoss(condition),
        hint: `to restore it from here, run: grigri doctor --repair -c ${name}`,
      };
    case "unfiltered":
      return { cause: `${cloud} looks fine: ${instance} is running, and has no firewall`, hint: elsewhere };
    case "whole":
      return {
        cause: `${cloud} looks fine: ${instance} is running, and its baseline rules are in place`,
        hint: elsewhere,
      };
  }
}

/** Takes a few seconds at most, and never rejects. */
export async function lookAtCloud(subject: Subject, withinMs = lookMs): Promise<Verdict> {
  try {
    const condition = openHome(subject).then((cloud) => examine(cloud, subject.record.uuid));
    return verdictOn(await within(withinMs, condition), subject);
  } catch (error) {
    return {
      cause: `cloud "${subject.record.cloud}" could not be asked why: ${describeError(error)}`,
      hint: "check this host's network and its credential for that cloud, and that the controller is running",
    };
  }
}

export function withVerdict(failure: GrigriError, { cause, hint }: Verdict): GrigriError {
  return GrigriError.fromJSON({
    ...failure.toJSON(),
    detail: [failure.detail, cause].filter(Boolean).join("\n"),
    hint,
  });
}
