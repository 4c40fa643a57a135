/** What a user may not ask of a subordinate, and which applications may be tied together. */
import { GrigriError } from "../../base/errors.ts";
import { applicationOf } from "../../base/names.ts";
import { charmOf } from "../../model/applications.ts";
import type { UnitRow } from "../../model/entities.ts";
import { isSubordinate } from "../../model/family.ts";
import type { ModelView } from "../../model/world.ts";
import type { Edit } from "./operation.ts";

/** `doing` is as in "add units to". */
export function requirePrincipal(model: ModelView, application: string, doing: string): void {
  if (!isSubordinate(model, application)) return;
  throw new GrigriError("invalid", `cannot ${doing} subordinate application "${application}"`, {
    hint: `its units come with those of its principals, on their machines: run "grigri integrate ${application} PRINCIPAL"`,
  });
}

/** A subordinate that is already going may be hurried: otherwise only its principal's removal could end a broken one. */
export function requireRemovable({ name, application, principal, life }: UnitRow): void {
  if (principal === null || life === "dying") return;
  throw new GrigriError(
    "invalid",
    `unit "${name}" is a subordinate, and goes only with its principal or its relation`,
    {
      hint: `remove ${principal}, or take it from each unit of that application with "grigri remove-relation ${application} ${applicationOf(principal)}"`,
    },
  );
}

/** As in Juju, the two charms need a base in common. One that lists none runs on any. */
export function requireCommonBase({ model, warnings }: Edit, ends: readonly [string, string], key: string): void {
  const baseOf = (name: string): string => model.applications.need(name).base;
  const listedBy = (name: string): string[] => charmOf(model, name).definition.bases.map(({ base }) => base);
  const basesOf = (name: string): string[] => [...new Set([baseOf(name), ...listedBy(name)])];
  const runsOn = (name: string, base: string): boolean => listedBy(name).length === 0 || basesOf(name).includes(base);
  const [subordinate, other] = isSubordinate(model, ends[0]) ? ends : [ends[1], ends[0]];
  if (runsOn(subordinate, baseOf(other))) return;
  if (!basesOf(subordinate).some((base) => runsOn(other, base))) {
    const message = `cannot add relation "${key}": principal and subordinate applications' bases must match`;
    throw new GrigriError("conflict", message, {
      detail: ends.map((name) => `${name} runs on ${basesOf(name).join(" or ")}`).join(", and "),
      hint: `deploy ${subordinate} with --base ${baseOf(other)}, and with --force if its charm does not list that`,
    });
  }
  if (!isSubordinate(model, other))
    warnings.push(`"${subordinate}" will run on ${baseOf(other)} beside "${other}", which its charm does not list`);
}
