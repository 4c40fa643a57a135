import type { AgentPorts } from "./ports.ts";

/** Hooks and tasks run side by side, but the calls that change the units' folders and storage must not overlap. */
export function inTurn(ports: AgentPorts): AgentPorts {
  const { runner, storage } = ports;
  let last: Promise<unknown> = Promise.resolve();
  const turn = <T>(work: () => Promise<T>): Promise<T> => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
  return {
    ...ports,
    runner: {
      ...runner,
      prepare: (...args) => turn(() => runner.prepare(...args)),
      keepOnly: (...args) => turn(() => runner.keepOnly(...args)),
    },
    storage: {
      prepare: (...args) => turn(() => storage.prepare(...args)),
      release: (...args) => turn(() => storage.release(...args)),
      discard: (...args) => turn(() => storage.discard(...args)),
      keepOnly: (...args) => turn(() => storage.keepOnly(...args)),
    },
  };
}
