import { GrigriError } from "../../base/errors.ts";
import { compareNames } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import { splitAtEquals } from "./arguments.ts";
import type { HookContext } from "./context.ts";
import { badArgument, required, type Tools } from "./tool.ts";

/** Of one store, in one hook. */
const mostAdded = 1024;

function storageOfHook({ run }: HookContext): string | undefined {
  return "storage" in run.hook ? run.hook.storage : undefined;
}

function parseAddition(word: string): [store: string, count: number] {
  const [store, count] = splitAtEquals(word) ?? [word, "1"];
  if (!/^\w[\w.-]{0,255}$/.test(store)) throw badArgument(`invalid storage name "${store}"`);
  if (!/^\d+$/.test(count)) throw badArgument(`only count can be specified for "${store}"`);
  if (Number(count) === 0) throw badArgument(`count must be greater than zero for "${store}"`);
  return [store, Number(count)];
}

export const storageTools: Tools = {
  "storage-list": {
    summary: "List the unit's storage, or that of one store.",
    args: { usage: "[NAME]", most: 1 },
    prints: true,
    run({ context, args: [store] }) {
      const ids = (context.run.storage ?? []).map(({ id }) => id);
      return ids.filter((id) => !store || id.startsWith(`${store}/`)).sort(compareNames);
    },
  },
  "storage-get": {
    summary: "Print the kind and location of one storage instance.",
    args: { usage: "[kind|location]", most: 1 },
    flags: { storage: { short: "s", value: "ID", help: "as in data/0; by default the hook's own" } },
    prints: true,
    // Older releases of ops learn which storage a hook is for from this line of Juju's help.
    moreHelp: (context) => `\nDefaults:\n-s  (= ${storageOfHook(context) ?? ""})\n`,
    run({ context, args: [key], flags }) {
      const id = required(flags.get("storage") ?? storageOfHook(context), "storage instance");
      const found = context.run.storage?.find((storage) => storage.id === id);
      if (!found) throw badArgument(`invalid value "${id}" for option -s: storage not found`);
      const attributes = { kind: found.kind, location: found.location };
      const value = key ? own<string>(attributes, key) : attributes;
      if (value === undefined) throw new GrigriError("invalid", `invalid storage attribute "${key}"`);
      return value;
    },
  },
  "storage-add": {
    summary: "Add storage to the unit when the hook succeeds.",
    args: { usage: "NAME[=COUNT] ...", most: Number.POSITIVE_INFINITY },
    run({ context: { addedStorage }, args }) {
      if (args.length === 0) throw badArgument("storage add requires a storage directive");
      const totals = new Map(addedStorage);
      for (const [store, count] of args.map(parseAddition)) totals.set(store, (totals.get(store) ?? 0) + count);
      const tooMany = [...totals].find(([, total]) => total > mostAdded);
      if (tooMany) throw badArgument(`cannot add more than ${mostAdded} instances of "${tooMany[0]}" in one hook`);
      for (const [store, total] of totals) addedStorage.set(store, total);
    },
  },
};
