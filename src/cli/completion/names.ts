/** The names that a shell completes. Asking starts no controller, and waits for none. */
import { loadClientState } from "../../client/snapshot.ts";
import { chooseController, chooseModel, splitModelName } from "../../client/target.ts";
import type { CallParams } from "../../protocol/operations.ts";

const patienceMs = 1000;

export async function controllerNames(): Promise<string[]> {
  return (await loadClientState()).controllerNames();
}

/** As this client last heard of them. */
export async function modelNames(typed: string): Promise<string[]> {
  const state = await loadClientState();
  const named = splitModelName(typed).controller;
  const { controller, record } = chooseController(state, named);
  const models = [...state.models(controller).keys()].map((name) => {
    const [owner, short = name] = name.split("/");
    return owner === record.user && !typed.includes("/") ? short : name;
  });
  if (named) return models.map((name) => `${named}:${name}`);
  return [...models, ...state.controllerNames().flatMap((name) => (name === controller && !typed ? [] : `${name}:`))];
}

export async function entityNames(
  named: string | undefined,
  wanted: Omit<CallParams<"entity-names">, "model">,
): Promise<readonly string[]> {
  const { controller, record, model } = chooseModel(await loadClientState(), named);
  const { Connection } = await import("../../client/connection.ts");
  const connection = new Connection(record, controller, { times: { dialMs: patienceMs } });
  const timer = setTimeout(() => connection.close(), patienceMs);
  return connection.call("entity-names", { model, ...wanted }).finally(() => clearTimeout(timer));
}
