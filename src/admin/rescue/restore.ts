/** Puts back what a controller's note lists, and nothing else. It never removes anything. */
import { hasCode } from "../../base/errors.ts";
import { describeRule, type GroupMark, groupName, type Receipt } from "../../base/firewall.ts";
import type { Firewall, GroupRef } from "../../clouds/firewall.ts";
import { systemRandom } from "../../host/system.ts";
import { baseline } from "../../model/firewall.ts";
import { type CutOff, lacking } from "./examine.ts";

/** After a failure the outcome is unknown, so the caller examines the cloud again before it repeats this. */
export async function restore(firewall: Firewall, cutOff: CutOff, say: (change: string) => void): Promise<void> {
  const { instance, port } = cutOff;
  const report = (change: string, { requestId }: Receipt): void =>
    say(`${change} (${requestId ? `request ${requestId}` : "no request id"})`);

  const create = async (): Promise<GroupRef> => {
    const { controller, model } = instance.mark;
    const mark: GroupMark = { version: 1, controller, model, purpose: baseline, attempt: systemRandom.hex(3) };
    const created = await firewall.createGroup(mark);
    report(`Created group ${groupName(mark)}`, created);
    return { id: created.id, mark };
  };
  const ref = cutOff.group ? { id: cutOff.group.id, mark: cutOff.group.mark } : await create();
  const name = groupName(ref.mark);
  // A cloud gives a new group some rules of its own.
  const missing = cutOff.group ? cutOff.missing : lacking(await firewall.group(ref.id), cutOff.missing);
  const attach = async (): Promise<void> => {
    if (port.groups?.includes(ref.id)) return;
    report(
      `Put ${name} on the port of ${instance.name}`,
      await firewall.changePort(port, { add: [ref.id], remove: [] }),
    );
  };
  try {
    for (const rule of missing) report(`Added to ${name}: ${describeRule(rule)}`, await firewall.addRule(ref, rule));
  } catch (error) {
    // The note lists the most urgent rules first, so those that a quota had room for may be enough.
    if (hasCode(error, "cloud-refused")) await attach();
    throw error;
  }
  await attach();
}
