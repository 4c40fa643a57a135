/** Stores each of an agent's batches once, and marks the place of any that never reached the log. */
import { type LogEntry, lossModule } from "../../base/log.ts";
import { count, machineTag, unitTag } from "../../base/names.ts";
import type { AgentHandlers } from "./caller.ts";

export const logHandlers: AgentHandlers<"log"> = {
  log({ model, machine, ports: { logs }, at }, { entries: sent, position }) {
    const { uuid } = model.row;
    const entity = machineTag(machine);
    const own = new Set(model.units.where("machine", machine).map((unit) => unitTag(unit.name)));
    const entries: LogEntry[] = sent.map((entry) => (own.has(entry.entity) ? entry : { ...entry, entity }));
    if (!position) {
      logs.append(uuid, entries);
      return null;
    }
    const { stream, first } = position;
    const received = logs.received?.(uuid, { machine, stream }) ?? first;
    // A batch is sent again exactly as it was, so it is new or old as a whole.
    if (first < received) return null;
    if (first > received) {
      const message = `${count(first - received, "log line")} lost by the controller; see /var/log/juju on the machine`;
      entries.unshift({ time: sent[0]?.time ?? at.wall, entity, level: "WARNING", module: lossModule, message });
    }
    logs.append(uuid, entries, { machine, stream, received: first + sent.length });
    return null;
  },
};
