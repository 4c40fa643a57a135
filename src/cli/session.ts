/** From a command's flags to a connection that brings a local controller back, and explains a hosted one's silence. */
import { formatDuration } from "../base/duration.ts";
import { GrigriError } from "../base/errors.ts";
import { Connection } from "../client/connection.ts";
import { loadClientState } from "../client/snapshot.ts";
import type { ControllerRecord } from "../client/state.ts";
import { type ControllerTarget, chooseController, chooseModel } from "../client/target.ts";
import { text, usageError } from "./flags.ts";
import { note, warn } from "./terminal.ts";

export const modelFlag = { model: text("[CONTROLLER:]MODEL", "The model, if not the current one", { short: "m" }) };
export const controllerFlag = { controller: text("NAME", "The controller, if not the current one", { short: "c" }) };

/** For a command that takes its subject either as an argument or as a flag. */
export function eitherName(argument: string | undefined, flag: string | undefined): string | undefined {
  if (argument && flag && argument !== flag) throw usageError(`both "${argument}" and "${flag}" are named; give one`);
  return argument ?? flag;
}

/** A dial that failed faster than this was refused, and can be repeated without breaking the 2 s promise. */
const quickFailureMs = 300;
const reminderMs = 4000;
/** A command that sits out an outage dials far more often than the cloud should be asked. */
const lookAgainMs = 30_000;

export function connectTo({ controller, record }: ControllerTarget): Connection {
  let remindedAt = Number.NEGATIVE_INFINITY;
  let lookedAt = Number.NEGATIVE_INFINITY;
  let explain = (failure: GrigriError): GrigriError => failure;
  const connection: Connection = new Connection(record, controller, {
    async recover(failure, tookMs) {
      if (record.type === "local") return revive(controller, failure, tookMs);
      if (performance.now() - lookedAt >= lookAgainMs) {
        note(`Cannot reach controller "${controller}"; looking at cloud "${record.cloud}" for the cause`);
        const { explainOutage } = await import("./outage.ts");
        explain = await explainOutage({ controller, record }, connection.hasAnswered);
        lookedAt = performance.now();
      }
      throw explain(failure);
    },
    async onNews(news) {
      const [{ ClientFiles }, { saveNews }] = await Promise.all([
        import("../client/files.ts"),
        import("../client/news.ts"),
      ]);
      saveNews(new ClientFiles(), { controller, record }, news, warn);
    },
    onSlow(waitedMs) {
      if (performance.now() - remindedAt < reminderMs) return;
      remindedAt = performance.now();
      note(`Waiting for controller "${controller}" to reply (${formatDuration(waitedMs)})`);
    },
  });
  return connection;
}

export async function openModel(named: string | undefined): Promise<{ connection: Connection; model: string }> {
  const target = chooseModel(await loadClientState(), named);
  return { connection: connectTo(target), model: target.model };
}

export async function openController(named: string | undefined): Promise<Connection> {
  return connectTo(chooseController(await loadClientState(), named));
}

export function noteReconnecting(): void {
  note("Lost the connection to the controller; reconnecting.");
}

async function revive(controller: string, failure: GrigriError, tookMs: number): Promise<ControllerRecord> {
  const { recoverController } = await import("./recover.ts");
  const { revived, record } = await recoverController(controller);
  // If it was not us, another command may have brought it back since we were refused.
  if (revived || tookMs < quickFailureMs) return record;
  const hint = `if that lasts, restart it and its machines: grigri stop-controller ${controller} && grigri start-controller ${controller}`;
  throw GrigriError.fromJSON({ ...failure.toJSON(), hint });
}
