import { own } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import { type Release, resolveResource } from "./resolve.ts";
import type { StoreResource } from "./shapes.ts";
import type { StoreLink } from "./store.ts";

/** The files that were released with the charm, unless `choices` has a revision, a file of its own or null. */
export async function chooseResources<Own extends object>(
  store: StoreLink,
  { origin, resources: released }: Pick<Release, "origin" | "resources">,
  declared: CharmDefinition["resources"],
  choices: Readonly<Record<string, number | Own | null>> = {},
): Promise<Map<string, StoreResource | Own>> {
  const names = declared.map(({ name }) => name);
  const unknown = Object.keys(choices).find((name) => !names.includes(name) && choices[name] !== null);
  if (unknown !== undefined) throw notFound("resource", unknown, names);
  const chosen = new Map<string, StoreResource | Own>();
  for (const { name, type } of declared) {
    const choice = own(choices, name);
    const usual = choice === undefined && type === "file" && released.find((each) => each.name === name);
    const found = typeof choice === "number" ? await resolveResource(store, origin, name, choice) : choice || usual;
    if (found) chosen.set(name, found);
  }
  return chosen;
}
