/** Puts a user's name on what their call changes. The call's parameters can hold secrets, and are never recorded. */
import { count } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import type { Chronicler } from "../../engine/state.ts";
import { eventOf, timelineLimits } from "../../model/history.ts";
import type { Change, ModelView } from "../../model/world.ts";
import { admission } from "./admission.ts";
import type { CallContext } from "./operation.ts";

/** Where an operation's name is not the command's. */
const commands: Readonly<Record<string, string>> = {
  "set-config": "config",
  "set-model-config": "model-config",
  "add-ssh-keys": "add-ssh-key",
  "remove-ssh-keys": "remove-ssh-key",
  "add-host": "add-machine",
  "rollback-refresh": "refresh --rollback",
  "resume-refresh": "refresh --resume",
  "deploy-bundle": "bundle",
};

export function signed(context: CallContext, operation: string): CallContext {
  const command = own(commands, operation) ?? operation;
  const described = new Map<string, readonly string[]>();
  const told = new Set<string>();
  const author: Chronicler = (world, changes, at) => {
    const events = [...byModel(changes, described.keys())].flatMap(([uuid, own]) => {
      const model = world.model(uuid);
      const given = described.get(uuid) ?? [];
      // A call may take several transactions, and one line is enough for those that have no words.
      if (!model || (given.length === 0 && told.has(uuid))) return [];
      told.add(uuid);
      const touched = own.flatMap(entitiesIn);
      const lines = given.length > 0 ? shortened(given) : [summary(command, own, touched)];
      return lines.map((what) => {
        const named = namedIn(model, what);
        const entities = named.length > 0 ? named : touched;
        return eventOf(uuid, at.wall, { source: "user", by: context.caller.user, entities, what, why: command });
      });
    });
    described.clear();
    return events;
  };
  return {
    ...context,
    state: context.state.signed(author, admission(context.state, operation)),
    describe: (model, lines) => void described.set(model.row.uuid, lines),
  };
}

function modelOf({ table, model, key, before, after }: Change): string | null {
  if (table !== "grants") return table === "models" ? key : model;
  const grant = after ?? before;
  return grant?.scope === "model" ? grant.target : null;
}

function byModel(changes: readonly Change[], described: Iterable<string>): Map<string, Change[]> {
  const groups = new Map<string, Change[]>(Array.from(described, (uuid) => [uuid, []]));
  for (const change of changes) {
    const uuid = modelOf(change);
    if (uuid !== null)
      groups
        .set(uuid, groups.get(uuid) ?? [])
        .get(uuid)
        ?.push(change);
  }
  return groups;
}

function shortened(lines: readonly string[]): readonly string[] {
  const rest = lines.length - timelineLimits.linesPerCommand;
  return rest > 0 ? [...lines.slice(0, -rest), `Made ${count(rest, "more change")}`] : lines;
}

function entitiesIn({ table, key, after }: Change): string[] {
  if (table === "applications" || table === "units" || table === "machines" || table === "storage") return [key];
  if (table === "relations" && after) return [after.provider, after.requirer];
  if (table === "attempts" && after) return [after.mark.machine];
  return table === "tasks" && after ? [after.unit ?? after.machine] : [];
}

function namedIn({ applications, units, storage }: ModelView, line: string): string[] {
  return Array.from(line.matchAll(/(?:machine|container) (\d[\w/]*)|[a-z][\w-]*(?:\/\d+)?/g)).flatMap(
    ([word, machine]) => machine ?? (applications.get(word) || units.get(word) || storage.get(word) ? word : []),
  );
}

/** For an operation that has no lines of its own. */
function summary(command: string, changes: readonly Change[], touched: readonly string[]): string {
  const names = [...new Set(touched)].map((name) => (/^\d/.test(name) ? `machine ${name}` : name));
  const on = names.length > 0 ? ` on ${names.join(", ")}` : "";
  for (const { table, before, after } of changes) {
    if (table === "models" && after && !before) return `Added model "${after.name}"`;
    if (table === "models" && after?.teardown) return `Destroying model "${after.name}"`;
    if (table === "grants") return `User "${(after ?? before)?.account}" now has ${after?.level ?? "no"} access`;
    if (table === "secrets" && after?.label && command === "add-secret") return `Added secret "${after.label}"`;
    if (table === "operations" && after && !before)
      return `Started ${command === "exec" ? "a command" : `action ${after.action}`}${on}, as operation ${after.id}`;
  }
  return `Ran ${command}${on}`;
}
