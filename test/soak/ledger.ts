/** What the soak has been promised about a model, and what the model shows. Both are named facts. */
import type { StatusDocument, UnitStatus } from "../../src/protocol/status.ts";

export const applicationNames = ["a", "b", "c"];
export const secretNames = ["s", "t"];

export type Facts = Record<string, string>;
/** What a command makes true. `not X` is anything else, and `undefined` gives up what was known. */
export type Claims = Record<string, string | undefined>;

export class Ledger {
  /** The values that each fact may have. */
  readonly #allowed = new Map<string, string[]>();

  /** A command that failed may have worked all the same. */
  note(claims: Claims, isAcknowledged: boolean): void {
    for (const [fact, value] of Object.entries(claims)) {
      if (value === undefined) this.#allowed.delete(fact);
      else if (isAcknowledged) this.#allowed.set(fact, [value]);
      else this.#allowed.get(fact)?.push(value);
    }
  }

  /** A fact that is not shown is about something that has gone, or that only a settled model tells. */
  breaches(facts: Facts): string[] {
    return Object.entries(facts).flatMap(([fact, actual]) => {
      const allowed = this.#allowed.get(fact) ?? [actual];
      const fits = (value: string): boolean =>
        value.startsWith("not ") ? value !== `not ${actual}` : value === actual;
      return allowed.some(fits) ? [] : `${fact} is "${actual}", and should be "${allowed.join('" or "')}"`;
    });
  }
}

export const livingApplications = ({ applications }: StatusDocument): string[] =>
  Object.keys(applications).filter((name) => applications[name].life !== "dying");

export function livingUnits(status: StatusDocument, names = livingApplications(status)): [string, UnitStatus][] {
  const units = names.flatMap((name) => Object.entries(status.applications[name].units ?? {}));
  return units.filter(([, unit]) => unit["workload-status"].life !== "dying");
}

/** True from the moment that a command is answered. */
export function immediateFacts(status: StatusDocument): Facts {
  const living = livingApplications(status);
  return Object.fromEntries([
    ...applicationNames.map((name) => [`application ${name}`, living.includes(name) ? "there" : "gone"]),
    ...living.flatMap((name) => [
      [`units of ${name}`, `${livingUnits(status, [name]).length}`],
      [`exposure of ${name}`, `${status.applications[name].exposed}`],
    ]),
  ]);
}

/** What the charm has put in a unit's status. */
export function toldBy(unit: UnitStatus): Facts {
  const { message = "" } = unit["workload-status"];
  return message.startsWith("{") ? JSON.parse(message) : {};
}

/** True once the model has settled. Where an application's units disagree, the fact has each of their values. */
export function settledFacts(status: StatusDocument): Facts {
  const living = livingApplications(status);
  const storage = Object.entries(status.storage?.storage ?? {});
  const ofApplication = (name: string): string[][] => {
    const told = livingUnits(status, [name]).map(([, unit]) => toldBy(unit));
    const related = (status.applications[name].relations?.out ?? []).map((each) => each["related-application"]);
    const shared = (key: string): string[] => [
      `${key} of ${name}`,
      [...new Set(told.map((it) => it[key] ?? ""))].join(),
    ];
    return [
      ...(told.length > 0 ? ["value", "build"].map(shared) : []),
      ...living.map((other) => [`relation ${name}:out ${other}:in`, related.includes(other) ? "there" : "gone"]),
    ];
  };
  return {
    ...immediateFacts(status),
    ...Object.fromEntries([
      ...living.flatMap(ofApplication),
      ...livingUnits(status).map(([name, unit]) => [`mark of ${name}`, toldBy(unit).mark ?? ""]),
      ...Object.entries(status.machines).map(([id, machine]) => [`machine ${id}`, machine["instance-id"]]),
      ...storage.map(([id, { attachments }]) => [`storage ${id}`, Object.keys(attachments?.units ?? {}).join()]),
    ]),
  };
}
