/** Finds the Ready nodes that fit a request, or the reason that there are none. Only reads. */
import { GrigriError } from "../../base/errors.ts";
import { notFound, suggest } from "../../base/suggest.ts";
import { named as namedRecord } from "../shape.ts";
import type { Api, Fields } from "./api.ts";
import { spaceName } from "./hardware.ts";
import { blame, demandsOf, isPlaced, type NameKind, type Request } from "./matching.ts";
import { type MachineRecord, machineRecord, status, vmHostRecord } from "./shapes.ts";

const paths: Readonly<Record<NameKind, string>> = {
  tag: "tags",
  zone: "zones",
  pool: "resourcepools",
  space: "spaces",
};
const mostNamesShown = 20;

export function listMachines(api: Api, fields: Fields): Promise<MachineRecord[]> {
  return api.list(machineRecord, { doing: "list MAAS's machines", path: ["machines"], fields });
}

export async function listReady(api: Api): Promise<MachineRecord[]> {
  return (await listMachines(api, { status: "ready" })).filter((machine) => machine.status === status.ready);
}

export async function listNames(api: Api, kind: NameKind): Promise<string[]> {
  const found = await api.list(namedRecord, { doing: `list MAAS's ${kind}s`, path: [paths[kind]] });
  return found.map(({ name }) => (kind === "space" ? spaceName(name) : name)).sort();
}

export function matching(ready: readonly MachineRecord[], request: Request): MachineRecord[] {
  const demands = demandsOf(request);
  return ready.filter((machine) => isPlaced(request, machine) && demands.every(({ met }) => met(machine)));
}

/** The names of the VM hosts that might make a machine to fit. MAAS is told no negative space, so none is asked then. */
export async function vmHostsFor(api: Api, { host, id, pool, constraints }: Request): Promise<string[]> {
  if (host || id || constraints.spaces?.some((name) => name.startsWith("^"))) return [];
  const all = await api.list(vmHostRecord, { doing: "list MAAS's VM hosts", path: ["pods"] }).catch(() => []);
  return all.filter((each) => !pool || each.pool?.name === pool).map(({ name }) => name);
}

/** Rejects if the request names a tag, zone, pool or space that MAAS does not have. */
export async function checkNames(api: Api, request: Request): Promise<void> {
  const named = demandsOf(request).flatMap(({ names = [] }) => names);
  for (const kind of new Set(named.map(([each]) => each))) {
    const known = await listNames(api, kind);
    const [, unknown] = named.find(([each, name]) => each === kind && !known.includes(name)) ?? [];
    if (unknown === undefined) continue;
    const more = known.length > mostNamesShown ? ", ..." : "";
    const all = known.length > 0 ? `it has: ${known.slice(0, mostNamesShown).join(", ")}${more}` : "it has none";
    const likely = suggest(unknown, known)?.match(/^did you mean.*/)?.[0];
    throw new GrigriError("not-found", `MAAS has no ${kind} "${unknown}"`, { hint: likely ? `${likely} ${all}` : all });
  }
}

/** For a request that nothing in `ready` matches, or whose matches others have just taken. */
export async function whyNone(api: Api, ready: readonly MachineRecord[], request: Request): Promise<GrigriError> {
  const placed = ready.filter((machine) => isPlaced(request, machine));
  const blamed = blame(placed, demandsOf(request));
  if (blamed) return blamed;
  if (placed.length > 0) {
    return new GrigriError("conflict", "each Ready machine that matches was taken by another request", {
      hint: "add machines to MAAS, or release some",
    });
  }
  const all = await listMachines(api, {});
  const hint = 'commission or release a machine in MAAS; "maas PROFILE machines read" lists what this key may use';
  const wanted = request.host ?? request.id;
  if (wanted === undefined) {
    const states = all.map((machine) => machine.status_name);
    const counts = [...new Set(states)].map((name) => `${states.filter((each) => each === name).length} ${name}`);
    const detail = counts.length > 0 ? `this key sees ${counts.join(", ")}` : "this key sees no machine at all";
    return new GrigriError("not-found", "no machine in MAAS is Ready", { detail, hint });
  }
  const named = all.find((machine) => isPlaced(request, machine));
  if (named) {
    const message = `machine ${named.hostname} is not Ready, but ${named.status_name}`;
    return new GrigriError("conflict", message, { hint });
  }
  const known = all.map((machine) => (request.host ? machine.hostname : machine.system_id));
  return notFound("MAAS machine", wanted, known);
}
