/** Adds units at once. Before it removes any, it shows what would go with them. */
import { useState } from "preact/hooks";
import { count } from "../../base/names.ts";
import { limits } from "../../protocol/wire.ts";
import { type Application, living, surplus } from "../data/estate.ts";
import { useChange } from "../data/hooks.ts";
import { call } from "../data/session.ts";
import { IconButton } from "../parts/icon.tsx";
import { Lines, Notice, Outcome } from "../parts/states.tsx";

export function Scale({ model, application: { name, units } }: { model: string; application: Application }) {
  const change = useChange();
  const [typed, setTyped] = useState<string>();
  const [removal, setRemoval] = useState<{ units: string[]; lines: readonly string[] }>();
  const present = living(units).length;
  const text = typed ?? String(present);
  const wanted = /^\d+$/.test(text) ? Number(text) : present;
  const choose = (value: string | undefined): void => {
    setTyped(value);
    setRemoval(undefined);
  };
  const apply = (event: Event): void => {
    event.preventDefault();
    change.make(async () => {
      if (wanted > present)
        return call("add-unit", { model, application: name, units: wanted - present }).finally(() => choose(undefined));
      const leaving = surplus(units, wanted);
      const { changes, warnings } = await call("remove-unit", { model, units: leaving, dryRun: true });
      setRemoval({ units: leaving, lines: [...warnings, ...changes] });
      return undefined;
    });
  };
  const remove = (leaving: string[]): void =>
    change.make(() => call("remove-unit", { model, units: leaving }).finally(() => choose(undefined)));
  const verb =
    wanted > present ? `Add ${count(wanted - present, "unit")}` : `Remove ${count(present - wanted, "unit")}…`;
  return (
    <form class="stack" onSubmit={apply}>
      <div class="row">
        <h3 class="grow">Scale</h3>
        <div class="stepper">
          <IconButton
            icon="minus"
            label="One fewer"
            disabled={wanted === 0}
            onClick={() => choose(String(wanted - 1))}
          />
          <input
            type="number"
            aria-label="Number of units"
            required
            min={0}
            max={present + limits.unitsPerCall}
            value={text}
            onInput={({ currentTarget }) => choose(currentTarget.value)}
          />
          <IconButton icon="plus" label="One more" onClick={() => choose(String(wanted + 1))} />
        </div>
        <button type="submit" class="primary" disabled={change.disabled || wanted === present || removal !== undefined}>
          {wanted === present ? "Apply" : verb}
        </button>
      </div>
      {removal && (
        <Notice tone="blocked">
          <Lines lines={removal.lines} />
          <div class="row confirm">
            <button type="button" class="danger" disabled={change.disabled} onClick={() => remove(removal.units)}>
              Yes, remove
            </button>
            <button type="button" onClick={() => choose(undefined)}>
              Cancel
            </button>
          </div>
        </Notice>
      )}
      <Outcome of={change} />
    </form>
  );
}
