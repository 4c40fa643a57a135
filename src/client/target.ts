/** Which controller and model a command means: its flag, else the environment, else the last `switch`. */
import { GrigriError } from "../base/errors.ts";
import { notFound } from "../base/suggest.ts";
import type { ClientState, ControllerRecord } from "./state.ts";

export interface ControllerTarget {
  readonly controller: string;
  readonly record: ControllerRecord;
}

export interface ModelTarget extends ControllerTarget {
  /** A name, `owner/name` or UUID, for the controller to look up. */
  readonly model: string;
}

/** Reads `[controller:][user/]model`. Either part may be empty. */
export function splitModelName(text: string): { controller: string | undefined; model: string | undefined } {
  const colon = text.indexOf(":");
  return { controller: text.slice(0, Math.max(colon, 0)) || undefined, model: text.slice(colon + 1) || undefined };
}

/** The name and value of the first of our variable and Juju's that is set. */
export function override(kind: "MODEL" | "CONTROLLER", env = process.env): { name: string; value: string } | undefined {
  return [`GRIGRI_${kind}`, `JUJU_${kind}`]
    .map((name) => ({ name, value: env[name] ?? "" }))
    .find(({ value }) => value);
}

function defaultController(state: ClientState, env: NodeJS.ProcessEnv): string {
  const [byModel, byName] = [override("MODEL", env), override("CONTROLLER", env)];
  const implied = splitModelName(byModel?.value ?? "").controller;
  if (implied && byName && implied !== byName.value) {
    throw new GrigriError("usage", `${byModel?.name} and ${byName.name} name different controllers`, {
      hint: "unset one of them",
    });
  }
  const name = implied ?? byName?.value ?? state.currentController();
  if (name !== undefined) return name;
  const known = state.controllerNames();
  throw known.length === 0
    ? new GrigriError("not-found", "there is no controller yet", { hint: "create one: grigri bootstrap local" })
    : new GrigriError("not-found", "no controller is selected", {
        hint: `run "grigri switch NAME" with one of: ${known.join(", ")}`,
      });
}

export function chooseController(state: ClientState, named?: string, env = process.env): ControllerTarget {
  const controller = named ?? defaultController(state, env);
  const record = state.controller(controller);
  if (!record) throw notFound("controller", controller, state.controllerNames());
  return { controller, record };
}

export function chooseModel(state: ClientState, named?: string, env = process.env): ModelTarget {
  const parts = splitModelName(named ?? override("MODEL", env)?.value ?? "");
  const target = chooseController(state, named === undefined ? undefined : parts.controller, env);
  const model = parts.model ?? state.currentModel(target.controller);
  if (model !== undefined) return { ...target, model };
  throw new GrigriError("not-found", `no model is selected on controller "${target.controller}"`, {
    hint: 'create one with "grigri add-model NAME", or choose one with "grigri switch NAME" or -m NAME',
  });
}
