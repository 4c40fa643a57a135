/** How the engine's actions read in the log. */
import type { LogLevel } from "../base/log.ts";
import type { CloudRow } from "../model/entities.ts";
import { describeHook } from "../plan/next-hook.ts";
import type { Action, Key } from "../plan/step.ts";

const modules: Readonly<Record<Key["kind"], string>> = {
  model: "juju.worker.undertaker",
  application: "juju.worker.leadership",
  unit: "juju.worker.uniter",
  relation: "juju.worker.uniter",
  machine: "juju.worker.provisioner",
  instance: "juju.worker.provisioner",
  ports: "juju.worker.firewaller",
  group: "juju.worker.firewaller",
  storage: "juju.worker.storageprovisioner",
  tasks: "juju.worker.machineactions",
  secret: "juju.worker.secrets",
  volume: "juju.worker.storageprovisioner",
};

export const providerModule = "juju.provider.";

/** A cloud's firewall is logged under the cloud's own name, where Juju's users look for it. */
export function moduleOf({ kind }: Key, { type, facts }: CloudRow): string {
  return facts.firewall && (kind === "group" || kind === "ports") ? providerModule + type : modules[kind];
}

export function narrate(key: Key, action: Action): { level: LogLevel; doing: string } {
  const { name } = key;
  switch (action.do) {
    case "run-hook":
      return {
        level: action.delivery.hook.kind === "update-status" ? "DEBUG" : "INFO",
        doing: `running the ${describeHook(action.delivery)}`,
      };
    case "skip-hook":
      return { level: "WARNING", doing: `skipping the ${describeHook(action.delivery)}` };
    case "remove-unit":
      if (action.skipped.length === 0) return { level: "INFO", doing: "removing it" };
      return { level: "WARNING", doing: `removing it without the ${action.skipped.join(", ")}` };
    case "remove-application":
    case "remove-relation":
    case "remove-machine":
    case "remove-storage":
      return { level: "INFO", doing: "removing it" };
    case "force-charm":
      return { level: "INFO", doing: "giving it its new charm" };
    case "refresh-batch":
      return { level: "INFO", doing: "refreshing the next batch" };
    case "halt-refresh":
      return { level: "WARNING", doing: "halting its refresh" };
    case "finish-refresh":
      return { level: "INFO", doing: "finishing its refresh" };
    case "start-task":
      return { level: "INFO", doing: "starting a task" };
    case "drop-task":
      return { level: "WARNING", doing: `ending task ${action.task}` };
    case "add-subordinate":
      return { level: "INFO", doing: `adding a unit of ${action.application} beside it` };
    case "elect":
      return { level: "INFO", doing: `making ${action.unit} the leader` };
    case "abandon":
      return { level: "WARNING", doing: "abandoning what is left" };
    case "harvest":
      return { level: "WARNING", doing: `harvesting ${action.stray.name}` };
    case "fail":
      return { level: "WARNING", doing: action.hold ? `keeping ${name}, and making no more` : `replacing ${name}` };
    case "give-up-instance":
      return { level: "INFO", doing: "giving up its instance" };
    case "give-up-volume":
      return { level: "INFO", doing: "giving up its volume" };
    case "forget":
      return { level: "INFO", doing: `forgetting ${name}` };
    case "restart":
    case "disown":
      return { level: "WARNING", doing: `${action.do}ing ${name}` };
    case "fail-volume":
      return { level: "WARNING", doing: `replacing ${name}` };
    case "harvest-volume":
      return { level: "WARNING", doing: `harvesting ${action.volume.name}` };
    case "retire-group":
      return { level: "INFO", doing: `removing ${action.group.name}` };
    // Carrying out a loss or a repair logs it in full.
    case "record-loss":
    case "record-port-loss":
    case "close-repairs":
    case "note-rules":
    case "note-port-groups":
      return { level: "TRACE", doing: action.do.replaceAll("-", " ") };
    case "enter-relation":
    case "leave-relation":
      return { level: "DEBUG", doing: `${action.do.replace("-", " ")} ${action.relation}` };
    default:
      return { level: "INFO", doing: `${action.do.replaceAll("-", " ")}${key.kind === "instance" ? ` ${name}` : ""}` };
  }
}
