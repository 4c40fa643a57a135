import { useChange } from "../data/hooks.ts";
import { call } from "../data/session.ts";
import { Outcome } from "../parts/states.tsx";

export function Resolve({ model, unit }: { model: string; unit: string }) {
  const change = useChange();
  const resolve = (retry: boolean): void => change.make(() => call("resolved", { model, units: [unit], retry }));
  return (
    <>
      <button
        type="button"
        title="Resolve without running the hook again"
        disabled={change.disabled}
        onClick={() => resolve(false)}
      >
        Skip hook
      </button>
      <button
        type="button"
        class="primary"
        title="Run the failed hook again"
        disabled={change.disabled}
        onClick={() => resolve(true)}
      >
        Resolve
      </button>
      <Outcome of={change} />
    </>
  );
}
