/**
 * Charges an agent's calls to the throttle. A call takes effect at once, and it is the answer that is late: a tool
 * waits for that, and so does the agent's backlog of log lines.
 */
import { machineTag, unitTag } from "../../base/names.ts";
import type { Work } from "../../engine/throttle.ts";
import { eventOf } from "../../model/history.ts";
import type { Change } from "../../model/world.ts";
import type { AgentCall, AgentParams } from "../../protocol/agent.ts";
import { type AgentContext, runningTask } from "./caller.ts";

/** A write counts once more for each of these. */
const bytesPerWrite = 16 * 2 ** 10;
/** And a hook likewise, for its bytes and its tools' writes. */
const perEcho = { bytes: 256 * 2 ** 10, writes: 50 };
const logEntryBytes = 128;

const doings: Readonly<Record<Exclude<Work, "echo">, string>> = {
  tools: "calls hook tools that write, in a loop",
  exec: "calls juju-exec in a loop",
  log: "floods the log",
};

/** Whether the change makes a hook due. */
function isHeard(change: Change): boolean {
  if (change.table === "applications") return change.before?.leaderVersion !== change.after?.leaderVersion;
  if (change.table === "storage") return !change.before;
  return change.table === "bags" || change.table === "secretRevisions" || change.table === "secretReaders";
}

/** One for each connection. */
export class Pace {
  /** What the tools of the machine's hook have written so far. */
  #hook = { run: -1, writes: 0, isHeard: false };

  /** Returns how long the answer must wait. The call has succeeded, with these changes. */
  charge(context: AgentContext, call: AgentCall, params: unknown, changes: readonly Change[]): number {
    const { model, machine } = context;
    if (call === "log") return chargeLog(context, params as AgentParams<"log">);
    if (call === "exec") return slow(context, "exec", 1, machine, (params as AgentParams<"exec">).unit ?? machine);
    if (call === "finish" || call === "finish-task") {
      this.#end(context, params, changes);
      return 0;
    }
    // A write that changes nothing costs no more than a read.
    if (changes.length === 0 && call !== "seal-secret") return 0;
    const { run } = params as { run: number };
    const hook = model.runs.get(machine);
    const cost = 1 + Math.floor(JSON.stringify(params).length / bytesPerWrite);
    if (hook?.id === run) {
      if (this.#hook.run !== run) this.#hook = { run, writes: 0, isHeard: false };
      this.#hook.writes += cost;
      this.#hook.isHeard ||= changes.some(isHeard);
    }
    const task = hook?.id === run ? undefined : runningTask(context, run);
    const unit = (hook?.id === run ? hook.unit : task?.unit) ?? machine;
    // A charm can start these as often as it likes, so they share one allowance, which no run's end gives back.
    const isJujuExec = task && model.operations.need(task.operation).local;
    return slow(context, "tools", cost, isJujuExec ? `${machine} juju-exec` : unit, unit);
  }

  #end(context: AgentContext, params: unknown, changes: readonly Change[]): void {
    const { model, engine } = context;
    for (const { table, before } of changes) {
      if (before && (table === "runs" || table === "tasks"))
        engine.throttle.endRun(model.row.uuid, before.unit ?? before.machine);
      if (!before || table !== "runs") continue;
      const [unit, { hook }] = [model.units.need(before.unit), before.delivery];
      const tools = this.#hook.run === before.id ? this.#hook : { writes: 0, isHeard: false };
      // To take note of a revision is all that an honest `secret-changed` does.
      const echoes = tools.isHeard || changes.some((change) => change.table !== "secretReaders" && isHeard(change));
      const cost = echoes ? 1 + JSON.stringify(params).length / perEcho.bytes + tools.writes / perEcho.writes : 0;
      engine.throttle.chargeHook(model, unit, hook, Math.floor(cost));
      const hold = echoes && engine.throttle.hold(model, unit, hook);
      if (hold) name(context, unit.name, hold.doing, hold.until - context.at.steady);
    }
  }
}

function chargeLog(context: AgentContext, { entries }: AgentParams<"log">): number {
  const { model, machine } = context;
  const bytes = new Map<string, number>();
  for (const { entity, message } of entries)
    bytes.set(entity, (bytes.get(entity) ?? 0) + message.length + logEntryBytes);
  const [loudest] = [...bytes].sort((a, b) => b[1] - a[1])[0] ?? [];
  const unit = model.units.where("machine", machine).find((each) => unitTag(each.name) === loudest);
  const total = [...bytes.values()].reduce((sum, each) => sum + each, 0);
  // A neighbour's few lines wait with the flood, but are not blamed for it.
  return slow(context, "log", total / 2 ** 10, machine, total < 2 ** 10 ? undefined : (unit?.name ?? machine));
}

function slow(context: AgentContext, work: keyof typeof doings, cost: number, payer: string, culprit?: string): number {
  const waitMs = context.engine.throttle.charge(context.model.row.uuid, payer, work, cost);
  if (waitMs > 0 && culprit !== undefined) name(context, culprit, doings[work], waitMs);
  return waitMs;
}

function name({ model, engine, ports, state, at }: AgentContext, entity: string, doing: string, waitMs: number): void {
  const { uuid } = model.row;
  if (!engine.throttle.name({ model: uuid, entity, doing }, waitMs)) return;
  const isUnit = model.units.get(entity) !== undefined;
  const what = `${isUnit ? "unit" : "machine"} ${entity}: throttled`;
  const line = { entity: isUnit ? unitTag(entity) : machineTag(entity), message: `${what}, because it ${doing}` };
  ports.logs.append(uuid, [{ time: at.wall, level: "WARNING", module: "grigri.throttle", ...line }]);
  state.record([eventOf(uuid, at.wall, { source: "grigri", by: "", entities: [entity], what, why: `it ${doing}` })]);
}
