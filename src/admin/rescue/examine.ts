/** What a hosted controller's cloud says about why it might not answer. Only reads. */
import { describeRule, type Group, type NetworkPort, type Rule } from "../../base/firewall.ts";
import { same } from "../../base/records.ts";
import type { Cloud } from "../../clouds/cloud.ts";
import { parseBaselineNote } from "../../host/controller-folder.ts";
import { baseline } from "../../model/firewall.ts";
import { isOurGroup, type OurGroup } from "../../plan/group.ts";
import { type ControllerInstance, controllerInstances } from "../hosted/instance.ts";

export type HomeCloud = Pick<Cloud, "list" | "firewall">;

export interface CutOff {
  readonly is: "cut-off";
  readonly instance: ControllerInstance;
  readonly port: NetworkPort;
  /** The group to put right. Absent if a new one is needed. */
  readonly group: OurGroup | undefined;
  /** Whether a baseline group was passed over, being off the port and admitting more than the note lists. */
  readonly isTooWide: boolean;
  readonly missing: readonly Rule[];
}

export type Condition =
  | CutOff
  | { readonly is: "gone" }
  | {
      /** `unfiltered`: the cloud or the network has no firewall. `unnoted`: nothing says what the baseline is. */
      readonly is: "not-running" | "unfiltered" | "portless" | "unnoted" | "whole";
      readonly instance: ControllerInstance;
    };

export function lacking(group: Group | undefined, rules: readonly Rule[]): Rule[] {
  const present = new Set(group?.rules.map(describeRule));
  return rules.filter((rule) => !present.has(describeRule(rule)));
}

export async function examine(cloud: HomeCloud, controller: string): Promise<Condition> {
  const { firewall } = cloud;
  const [groups = [], ports = []] = await Promise.all([firewall?.groups(controller), firewall?.ports(controller)]);
  // Read last. A teardown stops the instance before it deletes the group, and the controller takes a rule out of its
  // note before it closes it, so whatever was removed on purpose is not wanted by the time that we see it missing.
  const instances = (await controllerInstances(cloud, controller)).filter(({ state }) => state !== "parts");
  const instance = instances.find(({ state }) => state === "running") ?? instances[0];
  if (!instance) return { is: "gone" };
  if (instance.state !== "running") return { is: "not-running", instance };
  const port = ports.find(({ mark }) => same(mark, instance.mark));
  if (!firewall || port?.groups === null) return { is: "unfiltered", instance };
  if (!port) return { is: "portless", instance };
  const noted = instance.note ? parseBaselineNote(instance.note) : undefined;
  if (!noted) return { is: "unnoted", instance };

  const listed = new Set(noted.map(describeRule));
  const isOnPort = ({ id }: Group): boolean => port.groups?.includes(id) === true;
  const ours = groups
    .filter(isOurGroup)
    .filter(({ mark }) => mark.controller === controller && mark.model === instance.mark.model)
    .filter(({ mark }) => mark.purpose === baseline);
  // There are two while the controller swaps one that a client made for its own.
  const [group] = ours
    .filter((each) => isOnPort(each) || each.rules.every((rule) => listed.has(describeRule(rule))))
    .sort((a, b) => Number(isOnPort(b)) - Number(isOnPort(a)) || lacking(a, noted).length - lacking(b, noted).length);
  const missing = lacking(group, noted);
  if (group && isOnPort(group) && missing.length === 0) return { is: "whole", instance };
  return { is: "cut-off", instance, port, group, isTooWide: !group && ours.length > 0, missing };
}
