/** The note that lets a client sweep or repair without the controller: every place in use, and its own firewall baseline. */

import type { Place } from "../base/cloud-definition.ts";
import { describeRule } from "../base/firewall.ts";
import { backOff, type Cancel } from "../base/ports.ts";
import type { Config } from "../charm/definition.ts";
import type { CloudRow } from "../model/entities.ts";
import { baselineRules, hasFirewall } from "../model/firewall.ts";
import { addedHostsOf, destinationOf } from "../model/machines.ts";
import type { World } from "../model/world.ts";
import type { Context } from "./context.ts";

const noteRetry = { firstMs: 1000, capMs: 60_000 };
const turns = new WeakMap<World, Promise<unknown>>();

/** The note is written whole, so its writers take turns: a slow one must not put back an older list. */
export function inTurn<T>(world: World, work: () => Promise<T>): Promise<T> {
  const result = (turns.get(world) ?? Promise.resolve()).then(work);
  turns.set(
    world,
    result.catch(() => {}),
  );
  return result;
}

/** `coming` is what is about to be committed: a further place or host, or the controller model's next settings. */
export function writeNote(
  { world, ports, engine }: Context,
  coming: { place?: CloudRow; host?: string; config?: Config } = {},
): Promise<void> {
  const places = [...world.tables.clouds.all(), ...(coming.place ? [coming.place] : [])];
  const home = world.models().find((model) => model.row.isController && hasFirewall(model));
  const rules = (config: Config | undefined): ReturnType<typeof baselineRules> =>
    home ? baselineRules({ ...home.row, config: config ?? home.row.config }, engine.view(home).apiPort) : [];
  const kept = rules(coming.config).map(describeRule);
  return ports.notePlaces(
    [...places.map(({ name, type, settings }) => ({ name, type, settings })), ...addedHosts(world, coming.host)],
    home && rules(undefined).filter((rule) => kept.includes(describeRule(rule))),
  );
}

/** The hosts that users have added make one place, in which a client's sweep logs in to each. */
function addedHosts(world: World, coming: string | undefined): Omit<Place, "credential">[] {
  const added = world.models().flatMap((model) => addedHostsOf(model).map(destinationOf));
  const hosts = [...new Set([...added, coming])].filter(Boolean).join(" ");
  return hosts ? [{ name: "ssh-hosts", type: "manual", settings: { hosts } }] : [];
}

export function notePlaces(context: Context): Promise<void> {
  return inTurn(context.world, () => context.state.durable().then(() => writeNote(context)));
}

/** A client's repair must never widen access, so the note loses a rule before the model does. */
export function withBaselineNarrowed<T>(context: Context, config: Config, commit: () => T): Promise<T> {
  return inTurn(context.world, async () => {
    await writeNote(context, { config });
    try {
      return commit();
    } catch (error) {
      await writeNote(context).catch(() => {});
      throw error;
    }
  });
}

/** Brings the note up to date whenever it has fallen behind, for as long as that takes. */
export function keepNoted(context: Context): Cancel {
  const { world, state, ports } = context;
  let [cancel, stopped]: [Cancel | undefined, boolean] = [undefined, false];
  const write = (afterMs: number, failures: number): void => {
    cancel?.();
    if (stopped) return;
    const again = (): void => write(backOff(failures + 1, noteRetry, ports.random.fraction()), failures + 1);
    cancel = ports.clock.after(afterMs, () => void notePlaces(context).catch(again));
  };
  const hasBaseline = world.models().some((model) => model.row.isController && hasFirewall(model));
  if (hasBaseline) write(0, 0);
  state.onChange((changes) => {
    for (const change of changes) {
      const isHome = change.table === "models" && change.after?.isController;
      const isPlace =
        change.table === "clouds" || (change.table === "machines" && change.before && destinationOf(change.before));
      if ((isPlace && !change.after) || (isHome && hasBaseline)) write(0, 0);
    }
  });
  return () => {
    stopped = true;
    cancel?.();
  };
}
