/** docs/compatibility.md against the code. It needs no judge, so it is part of `npm test`. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { payloadTools, refusals } from "../../src/agent/tools/absent.ts";
import { toolNames } from "../../src/agent/tools/index.ts";
import { relationHookKinds, secretHookKinds, storageHookKinds, unitHookKinds } from "../../src/base/hooks.ts";
import { catalogue } from "../../src/cli/catalogue.ts";
import { absentCommands } from "../../src/cli/find-command.ts";
import { packageFile } from "../../src/host/installation.ts";
import { inertControllerKeys } from "../../src/model/controller-config.ts";
import { fixedKeys, inertKeys, modelConfigDefaults } from "../../src/model/model-config.ts";
import { suites } from "./expected.ts";

const page = readFileSync(packageFile("docs/compatibility.md"), "utf8");

function rowsUnder(heading: string): string[][] {
  const section = page.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`)) ?? "";
  return (section.match(/^\|.*/gm) ?? []).map((row) => row.split(/\s*\|\s*/).slice(1));
}

/** The names in the second column of the rows whose first is one of these states. */
function listed(heading: string, states: RegExp): string[] {
  const cells = rowsUnder(heading).flatMap(([state, names]) => (states.test(state) ? [names] : []));
  return (cells.join().match(/(?<=`)[\w-]+(?=`)/g) ?? []).sort();
}

const present = /^(Works|Differs|Not in Juju)$/;
const noEffect = /^No effect$/;
const refused = /^Refused$/;
const payloads = Object.keys(payloadTools);

test.each([
  ["Commands", present, Object.values(catalogue).flatMap(Object.keys)],
  ["Commands", refused, absentCommands],
  ["Hooks", present, [...unitHookKinds, ...relationHookKinds, ...storageHookKinds, ...secretHookKinds]],
  ["Hook tools", present, toolNames.filter((name) => !refusals.has(name) && !payloads.includes(name))],
  ["Hook tools", noEffect, payloads],
  ["Hook tools", refused, [...refusals.keys()]],
  ["Model settings", present, Object.keys(modelConfigDefaults)],
  ["Model settings", noEffect, inertKeys],
  ["Model settings", /^Fixed$/, fixedKeys],
  ["Controller settings", noEffect, inertControllerKeys],
])("%s: the rows %s have each name once", (heading, states, names) => {
  expect(listed(heading, states)).toEqual([...names].sort());
});

test("the counts and the exceptions are those that the harness expects", () => {
  const stated = rowsUnder("Results").map((cells) => cells.slice(1, 4).join());
  for (const { file, tests, exceptions = {} } of suites.filter(({ judge }) => judge !== "libjuju")) {
    expect(stated).toContain([`\`${file}\``, tests - Object.keys(exceptions).length, tests].join());
    for (const name of Object.keys(exceptions)) expect(page).toContain(`\`${name}\``);
  }
});

test("python-libjuju's counts are too, by reason", () => {
  const own = suites.filter(({ judge }) => judge === "libjuju");
  const reasons = own.flatMap(({ exceptions = {} }) => Object.values(exceptions).map(({ reason }) => reason));
  const all = own.reduce((sum, { tests }) => sum + tests, 0);
  expect(page).toContain(`${all} integration tests, ${all - reasons.length} run`);
  const counts = [...new Set(reasons)].map((reason) => `${reasons.filter((each) => each === reason).length}`);
  const stated = rowsUnder("python-libjuju").map(([count]) => count);
  expect(stated.slice(2).sort()).toEqual(counts.sort());
});
