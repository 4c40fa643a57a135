import type { Group, GroupMark, NetworkPort, Receipt, Rule } from "../base/firewall.ts";

export interface GroupRef {
  readonly id: string;
  readonly mark: GroupMark;
}

/**
 * A cloud's security groups. Its calls end and fail as a Cloud's do. Each change first reads the mark on the group, rule
 * or port itself, and rejects as `not-ours` if that does not match.
 */
export interface Firewall {
  /** Every group that carries this controller's mark. Rejects rather than return a part. */
  groups(controller: string): Promise<Group[]>;
  /** One request, whatever the number of rules. Undefined only if the cloud says that there is no such group. */
  group(id: string): Promise<Group | undefined>;
  /** Every port of this controller's instances, at one request a page. Rejects rather than return a part. */
  ports(controller: string): Promise<NetworkPort[]>;

  /** Named by `groupName`. The cloud may give it rules of its own, which are not marked. */
  createGroup(mark: GroupMark): Promise<Receipt & { readonly id: string }>;
  /**
   * Harmless if it is gone. Rejects as `cloud-refused`, naming each obstacle and the command that removes it, while a
   * port uses the group or the delete would take a stranger's rule with it: one in the group, or one that refers to it.
   * The rules that the cloud itself gave the group are no obstacle.
   */
  removeGroup(group: GroupRef): Promise<Receipt>;
  /** Marked in the same call. Harmless if an equal rule is there. */
  addRule(group: GroupRef, rule: Rule): Promise<Receipt>;
  /** Harmless if it is gone. */
  removeRule(group: GroupRef, id: string): Promise<Receipt>;
  /** Leaves the port's other groups as they are, even if they have just changed. */
  changePort(
    port: Pick<NetworkPort, "id" | "mark">,
    change: { readonly add: readonly string[]; readonly remove: readonly string[] },
  ): Promise<Receipt>;
}
