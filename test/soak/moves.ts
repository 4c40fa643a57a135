/** The random commands, and what each promises. Some are bound to be refused, which is part of the test. */
import type { StatusDocument } from "../../src/protocol/status.ts";
import type { Chance } from "../sim/scheduler.ts";
import type { Ground, Weighted } from "./ground.ts";
import { applicationNames, type Claims, livingApplications, livingUnits, secretNames } from "./ledger.ts";

export interface Move {
  readonly args: readonly string[];
  readonly claims?: Claims;
}

export interface Situation {
  readonly chance: Chance;
  readonly ground: Ground;
  readonly status: StatusDocument;
  /** A word that has not been used before. */
  readonly word: string;
  /** The path of the charm, with that word as its build. */
  charm(): string;
}

const mostUnits = 6;

/** Each gives nothing if the model has no use for it now. Its name is that of its command. */
export function movesIn({ chance, ground, status, word, charm }: Situation): Weighted<() => Move | undefined | false> {
  const living = livingApplications(status);
  const units = livingUnits(status);
  const machines = Object.keys(status.machines);
  const stores = Object.entries(status.storage?.storage ?? {});

  const [app, other] = [chance.pick(living), chance.pick(living)];
  const [unit] = chance.pick(units) ?? [];
  const [store] = chance.pick(stores.filter(([id]) => id.includes("extra"))) ?? [];
  const machine = chance.pick(machines);
  const secret = chance.pick(secretNames);
  const vacant = chance.pick(applicationNames.filter((name) => !status.applications[name]));

  const hasRoom = machines.length < ground.mostMachines;
  const placement = hasRoom && (!machine || chance.happens(0.6)) ? [] : ["--to", machine];
  const maybe = (probability: number, ...flags: string[]): string[] => (chance.happens(probability) ? flags : []);
  const removal = [...maybe(0.25, "--force"), "--no-prompt"];
  const pool = chance.pick(ground.storagePools);
  const relation = `relation ${app}:out ${other}:in`;
  const ends = app !== other && [`${app}:out`, `${other}:in`];

  const each = (facts: string[], value?: string): Claims => Object.fromEntries(facts.map((fact) => [fact, value]));
  const unitsOn = (id: string): string[] => units.filter(([, it]) => it.machine === id).map(([name]) => name);
  const count = (name: string, less: string[] = []): number =>
    livingUnits(status, [name]).filter(([it]) => !less.includes(it)).length;
  const storesOf = (names: string[]): Claims =>
    each(stores.filter(([, it]) => names.some((name) => it.attachments?.units[name])).map(([id]) => `storage ${id}`));
  const losing = (names: string[]): Claims => ({
    ...storesOf(names),
    ...Object.fromEntries(living.map((name) => [`units of ${name}`, `${count(name, names)}`])),
  });
  const move = (args: string[], claims?: Claims): Move => ({ args, claims });

  return {
    deploy: [
      8,
      () =>
        vacant &&
        units.length < mostUnits &&
        move(
          [
            charm(),
            vacant,
            `--config=value=${word}`,
            `--storage=soaked-data=${pool}`,
            "--allow-unisolated",
            ...placement,
          ],
          {
            [`application ${vacant}`]: "there",
            [`units of ${vacant}`]: "1",
            [`exposure of ${vacant}`]: "false",
            ...each([`value of ${vacant}`, `build of ${vacant}`], word),
            ...each(
              applicationNames.flatMap((it) => [`relation ${vacant}:out ${it}:in`, `relation ${it}:out ${vacant}:in`]),
              "gone",
            ),
          },
        ),
    ],
    "add-unit": [
      8,
      () => app && units.length < mostUnits && move([app, ...placement], { [`units of ${app}`]: `${count(app) + 1}` }),
    ],
    "remove-unit": [4, () => unit && move([unit, ...removal, ...maybe(0.7, "--destroy-storage")], losing([unit]))],
    "remove-application": [
      2,
      () =>
        app &&
        move([app, ...removal, ...maybe(0.7, "--destroy-storage")], {
          ...storesOf(Object.keys(status.applications[app].units ?? {})),
          [`application ${app}`]: "gone",
        }),
    ],
    integrate: [7, () => ends && move(ends, { [relation]: "there" })],
    "remove-relation": [3, () => ends && move([...ends, ...removal], { [relation]: "gone" })],
    config: [8, () => app && move([app, `value=${word}`], { [`value of ${app}`]: word })],
    expose: [3, () => app && move([app], { [`exposure of ${app}`]: "true" })],
    unexpose: [2, () => app && move([app], { [`exposure of ${app}`]: "false" })],
    refresh: [
      5,
      () => app && move([app, "--path", charm(), ...maybe(0.3, "--batch=1")], { [`build of ${app}`]: word }),
    ],
    run: [5, () => unit && move([unit, "mark", `word=${word}`, "--wait=10s"], { [`mark of ${unit}`]: word })],
    exec: [2, () => unit && move(["--unit", unit, "--wait=10s", chance.happens(0.3) ? "juju-reboot" : "is-leader"])],
    "add-secret": [2, () => move([secret, `word=${word}`], { [`secret ${secret}`]: word })],
    "update-secret": [2, () => move([secret, `word=${word}`], { [`secret ${secret}`]: word })],
    "grant-secret": [1, () => app && move([secret, app])],
    "remove-secret": [1, () => move([secret], { [`secret ${secret}`]: "gone" })],
    "add-storage": [3, () => unit && move([unit, `soaked-extra=${pool}`])],
    "detach-storage": [1, () => store && move([store], { [`storage ${store}`]: "" })],
    "attach-storage": [1, () => store && unit && move([unit, store], { [`storage ${store}`]: unit })],
    "remove-storage": [2, () => store && move([store, "--force"], { [`storage ${store}`]: "gone" })],
    "add-machine": [1, () => hasRoom && move([])],
    "remove-machine": [
      2,
      () => machine && move([machine, ...removal], { ...losing(unitsOn(machine)), [`machine ${machine}`]: "gone" }),
    ],
    "replace-machine": [
      2,
      () =>
        machine &&
        move([machine, "--force", "--no-prompt"], {
          ...each(unitsOn(machine).map((name) => `mark of ${name}`)),
          [`machine ${machine}`]: `not ${status.machines[machine]["instance-id"]}`,
        }),
    ],
    "rotate-ca": [1, () => move([...maybe(0.5, "--finish"), "--timeout=10s"])],
    "create-backup": [1, () => move(["--filename", `${ground.sandbox.folder}/${word}.backup`])],
    why: [1, () => move([])],
    doctor: [1, () => move([])],
    history: [1, () => move([])],
    "export-bundle": [1, () => move([])],
  };
}
