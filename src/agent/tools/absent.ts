/** Juju's tools for features that grigri lacks. They exist so that a charm gets a reason, not "command not found". */
import type { Tools } from "./tool.ts";

function refuse(names: string, reason: (name: string) => string): [string, string][] {
  return names.split(" ").map((name) => [name, reason(name)]);
}

/** By name, the error with which a tool fails whatever its arguments. */
export const refusals: ReadonlyMap<string, string> = new Map([
  ...refuse("action-get action-set action-log action-fail", () => "not running an action"),
  ...refuse(
    "secret-add secret-get secret-set secret-info-get secret-grant secret-revoke secret-remove " +
      "resource-get juju-reboot",
    (name) => `${name} is not supported by this version of grigri`,
  ),
]);

export const emptyListTools: Tools = {
  "secret-ids": {
    summary: "List the unit's secrets, of which there are none in this version.",
    prints: true,
    run: () => [],
  },
};
