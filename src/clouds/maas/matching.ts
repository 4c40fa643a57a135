/** Constraints and placement as demands on a node, so that a miss can be blamed on one of them. Pure. */
import { GrigriError } from "../../base/errors.ts";
import type { Constraints } from "../../charm/constraints.ts";
import type { Fields } from "./api.ts";
import { defectsOf, rootDiskSize, spacesOf } from "./hardware.ts";
import { architectureOf } from "./images.ts";
import type { MachineRecord } from "./shapes.ts";

export const honoured = ["arch", "cores", "mem", "root-disk", "tags", "spaces", "zones", "image-id"];

export type NameKind = "tag" | "zone" | "pool" | "space";

export interface Demand {
  /** As the user wrote it. */
  readonly text: string;
  met(machine: MachineRecord): boolean;
  /** What a machine has instead. */
  has(machine: MachineRecord): string;
  /** For a minimum: the more, the nearer. */
  amount?(machine: MachineRecord): number;
  /** What MAAS must know, for it to be met at all. */
  readonly names?: readonly (readonly [NameKind, string])[];
}

export interface Request {
  /** With `arch` filled in. */
  readonly constraints: Constraints;
  readonly host?: string | undefined;
  readonly id?: string | undefined;
  readonly pool?: string | undefined;
}

/** `placement` is a host name, `system-id=ID`, `zone=NAME` or `pool=NAME`, or several with commas between them. */
export function readRequest(
  constraints: Constraints,
  placement: string | undefined,
  pool: string | undefined,
): Request {
  const asked = new Map<string, string>();
  for (const directive of placement?.split(",").filter(Boolean) ?? []) {
    const [, key, value] = /^(?:(system-id|zone|pool)=)?([^=]+)$/.exec(directive) ?? [];
    if (value === undefined) {
      throw new GrigriError("invalid", `MAAS cannot place a machine by ${JSON.stringify(directive)}`, {
        hint: "give a host name, system-id=ID, zone=NAME or pool=NAME",
      });
    }
    asked.set(key ?? "host", value);
  }
  const zone = asked.get("zone");
  return {
    constraints: zone ? { ...constraints, zones: [zone] } : constraints,
    host: asked.get("host"),
    id: asked.get("system-id"),
    pool: asked.get("pool") ?? pool,
  };
}

export function isPlaced({ host, id }: Request, { hostname, fqdn, system_id }: MachineRecord): boolean {
  const isNamed = !host || [hostname, fqdn].some((name) => name.toLowerCase() === host.toLowerCase());
  return isNamed && (!id || id === system_id);
}

function atLeast(
  key: string,
  least: number | null | undefined,
  unit: string,
  amount: (machine: MachineRecord) => number,
): Demand[] {
  if (!least) return [];
  const has = (machine: MachineRecord): string => `${key}=${amount(machine)}${unit}`;
  return [{ text: `${key}=${least}${unit}`, met: (machine) => amount(machine) >= least, has, amount }];
}

function oneOf(
  key: string,
  choices: readonly string[],
  of: (machine: MachineRecord) => string,
  kind?: NameKind,
): Demand[] {
  if (choices.length === 0) return [];
  const names = kind ? choices.map((name) => [kind, name] as const) : [];
  const met = (machine: MachineRecord): boolean => choices.includes(of(machine));
  return [{ text: `${key}=${choices.join(",")}`, met, has: (machine) => `${key}=${of(machine)}`, names }];
}

/** One for each item, of which `^name` asks for its absence. */
function allOf(kind: NameKind, items: readonly string[], of: (machine: MachineRecord) => readonly string[]): Demand[] {
  return items.map((item) => ({
    text: `${kind}s=${item}`,
    met: (machine) => of(machine).includes(item.replace(/^\^/, "")) !== item.startsWith("^"),
    has: (machine) => (of(machine).length > 0 ? `${kind}s=${of(machine).join(",")}` : `no ${kind}s`),
    names: item.startsWith("^") ? [] : [[kind, item]],
  }));
}

export function demandsOf({ constraints, pool }: Request): Demand[] {
  const { arch, zones, tags, spaces } = constraints;
  return [
    ...oneOf("pool", pool ? [pool] : [], (machine) => machine.pool?.name ?? "default", "pool"),
    ...oneOf("arch", arch ? [arch] : [], architectureOf),
    ...oneOf("zones", zones ?? [], (machine) => machine.zone.name, "zone"),
    ...allOf("tag", tags ?? [], (machine) => machine.tag_names),
    ...allOf("space", spaces ?? [], spacesOf),
    ...atLeast("cores", constraints.cores, "", (machine) => machine.cpu_count),
    ...atLeast("mem", constraints.mem, "M", (machine) => machine.memory),
    ...atLeast("root-disk", constraints["root-disk"], "M", rootDiskSize),
  ];
}

/** The best first: not avoided, sound, able to start unaided, in the preferred zone, and then the smallest. */
export function ranked(
  machines: readonly MachineRecord[],
  avoid: readonly string[] = [],
  zone?: string,
): MachineRecord[] {
  const scores = (machine: MachineRecord): number[] => [
    Number(avoid.includes(machine.system_id)),
    Object.keys(defectsOf(machine)).length,
    Number(machine.power_type === "manual" || machine.power_state === "error"),
    Number(zone !== undefined && machine.zone.name !== zone),
    machine.cpu_count + machine.memory / 1024,
  ];
  const scored = machines.map((machine) => ({ machine, score: scores(machine) }));
  scored.sort((a, b) => a.score.map((each, i) => each - (b.score[i] ?? 0)).find(Boolean) ?? 0);
  return scored.map(({ machine }) => machine);
}

/** Names the demand that removes the last of these machines, and the one that comes nearest. */
export function blame(ready: readonly MachineRecord[], demands: readonly Demand[]): GrigriError | undefined {
  let left = ready;
  const steps = [`${ready.length} Ready`];
  for (const demand of demands) {
    const passed = left.filter(demand.met);
    steps.push(`${passed.length} with ${demand.text}`);
    const [nearest] = left.toSorted((a, b) => (demand.amount?.(b) ?? 0) - (demand.amount?.(a) ?? 0));
    if (passed.length === 0 && nearest) {
      return new GrigriError("not-found", `no Ready machine matches: ${demand.text} removed the last candidate`, {
        detail: `${steps.join(", ")}; the nearest is ${nearest.hostname}, with ${demand.has(nearest)}`,
        hint: `change ${demand.text}, or make a machine that meets it Ready in MAAS`,
      });
    }
    left = passed;
  }
  return undefined;
}

/** The same demands in `allocate`'s words. MAAS takes one zone, and has the last word on the rest. */
export function allocationFields({ constraints, pool }: Request, zone: string | undefined): Fields {
  const { arch, cores, mem, "root-disk": disk, tags, spaces } = constraints;
  const wanted = (items: readonly string[]): string[] => items.filter((item) => !item.startsWith("^"));
  const interfaces = wanted(spaces ?? []).map((name, i) => `${i}:space=${name === "alpha" ? "undefined" : name}`);
  return {
    arch: arch ?? undefined,
    cpu_count: cores || undefined,
    mem: mem || undefined,
    storage: disk ? `root:${Math.floor((disk * 2 ** 20) / 1e9)}` : undefined,
    tags: wanted(tags ?? []),
    not_tags: (tags ?? []).flatMap((tag) => (tag.startsWith("^") ? [tag.slice(1)] : [])),
    interfaces: interfaces.join(";") || undefined,
    zone,
    pool: pool || undefined,
  };
}
