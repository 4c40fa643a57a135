import { GrigriError, hasCode } from "../base/errors.ts";
import type { CallParams } from "../protocol/operations.ts";
import type { Progress } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";
import { type ClientFiles, type KnownModel, qualifiedName } from "./files.ts";
import { follow } from "./follow.ts";
import { problemsOf } from "./wait.ts";

export type Teardown = Omit<CallParams<"destroy-model">, "model">;

export interface RemovalReport {
  /** Such as each hook that was skipped. */
  readonly notes: readonly string[];
  /** With `abandon`, what was never confirmed gone. */
  readonly abandoned: readonly string[];
}

type Watcher = Readonly<{ progress(progress: Progress): void; onLost?(): void }>;

/** How long the controller may be away in mid-teardown. It carries on when it is back, with or without us. */
const patienceMs = 120_000;

async function followRemoval(
  connection: Connection,
  { name, uuid }: KnownModel,
  { progress, onLost }: Watcher,
): Promise<RemovalReport> {
  const events = follow(connection, "watch-removal", () => ({ model: uuid }), { onLost, patienceMs });
  for await (const event of events) {
    if (event.done) return event;
    if (event.stuck) {
      throw new GrigriError("leftovers", `cannot finish destroying model "${name}"`, {
        problems: problemsOf(event),
        hint: "the controller keeps trying, and the same command resumes; if the cloud is gone for good, add --abandon",
      });
    }
    progress(event);
  }
  throw new GrigriError("unavailable", `controller "${connection.name}" stopped reporting`);
}

function unlessGone(error: unknown): undefined {
  if (!hasCode(error, "not-found")) throw error;
}

/** Resolves once the model has gone, and with no report if that was long ago. Repeating it is harmless. */
export async function destroyModel(
  files: ClientFiles,
  connection: Connection,
  model: KnownModel,
  teardown: Teardown | "only-follow",
  watcher: Watcher,
): Promise<RemovalReport | undefined> {
  files.updateModels(connection.name, [model]);
  // By UUID: a model that has taken over the name is not the one that was meant.
  if (teardown !== "only-follow")
    await connection.call("destroy-model", { ...teardown, model: model.uuid }).catch(unlessGone);
  return followRemoval(connection, model, watcher).catch(unlessGone);
}

/** Comes after the report has been shown, since until then the same command must find the model again. */
export function forgetModel(files: ClientFiles, connection: Connection, model: KnownModel): void {
  files.updateModels(connection.name, [], [qualifiedName(model)]);
}
