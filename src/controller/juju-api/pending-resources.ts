/** Resources between their announcement, their upload and their deploy. A restart forgets them. */
import { randomUUID } from "node:crypto";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import type { SuppliedResources } from "../../protocol/resources.ts";
import type { Controller } from "../controller.ts";
import type { Visit } from "./facade.ts";
import { jujuLimits } from "./limits.ts";

/** With no revision, it is the one released with the charm. */
export type InStore = Readonly<{ revision: number | undefined; path: string }>;

interface Pending {
  readonly model: string;
  readonly name: string;
  readonly inStore: InStore | undefined;
  file?: SuppliedResources[string];
}

const prefix = "pending-";
/** By user, and then by id. */
const all = new WeakMap<Controller, Map<string, Map<string, Pending>>>();

function pendingOf({ controller, caller }: Visit): Map<string, Pending> {
  const users = all.get(controller) ?? new Map<string, Map<string, Pending>>();
  const own = users.get(caller.user) ?? new Map<string, Pending>();
  all.set(controller, users.set(caller.user, own));
  return own;
}

export function isPendingId(text: string): boolean {
  return text.startsWith(prefix);
}

export function announce(visit: Visit, name: string, inStore?: InStore): string {
  const own = pendingOf(visit);
  const id = `${prefix}${randomUUID()}`;
  own.set(id, { model: visit.model, name, inStore });
  const [oldest = ""] = own.keys();
  if (own.size > jujuLimits.pendingResources) own.delete(oldest);
  return id;
}

export function findPending(visit: Visit, id: string, name: string): Pending {
  const pending = pendingOf(visit).get(id);
  if (pending?.model === visit.model && pending.name === name) return pending;
  throw new GrigriError("not-found", `pending resource "${name}" not found`, { hint: "add it again" });
}

/** What is behind the ids of a deploy or a refresh. */
export function suppliedBy(visit: Visit, ids: Strings): { files: SuppliedResources; inStore: Map<string, InStore> } {
  const [files, inStore] = [new Map<string, SuppliedResources[string]>(), new Map<string, InStore>()];
  for (const [name, id] of Object.entries(ids)) {
    const pending = findPending(visit, id, name);
    if (pending.file) files.set(name, pending.file);
    else if (pending.inStore) inStore.set(name, pending.inStore);
    else throw new GrigriError("not-found", `resource "${name}" has not been uploaded`);
  }
  return { files: Object.fromEntries(files), inStore };
}
