import type { Cancel } from "../../base/ports.ts";
import type { State } from "../../engine/state.ts";
import type { TableName } from "../../model/world.ts";

const deciding: readonly TableName[] = ["users", "accounts", "sessions", "grants"];
const watchers = new WeakMap<State, Set<() => void>>();

/** Calls back after each change that may have taken someone's access away. */
export function onAccessChange(state: State, callback: () => void): Cancel {
  const callbacks = watchers.get(state) ?? new Set();
  if (!watchers.has(state)) {
    watchers.set(state, callbacks);
    state.onChange((changes) => {
      if (callbacks.size === 0 || !changes.some(({ table }) => deciding.includes(table))) return;
      for (const each of [...callbacks]) each();
    });
  }
  callbacks.add(callback);
  return () => callbacks.delete(callback);
}
