/** What explains a failed instance. It is read before the instance goes, since it goes too. */

import { describeError } from "../base/errors.ts";
import { mapValues, type Strings } from "../base/records.ts";
import { scrub } from "../base/scrub.ts";
import { cut } from "../base/text.ts";
import type { Cloud, InstanceRef } from "../clouds/cloud.ts";

export const bootLogTitle = "boot log";
const evidenceModule = "grigri.evidence";
const linesLogged = 200;

/** Never rejects: what cannot be read says why. A machine may print its user data, and the model's readers see this. */
export async function gatherEvidence(cloud: Cloud, ref: InstanceRef): Promise<Strings> {
  const [log, more] = await Promise.all([
    cloud.bootLog(ref).catch(describeError),
    cloud.evidence?.(ref).catch((error) => ({ "further evidence": describeError(error) })),
  ]);
  return mapValues({ [bootLogTitle]: log, ...more }, (text) => scrub(text));
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export function lastWords(log: string): string {
  const last = linesOf(log).slice(-3).join(" | ").slice(-500);
  return last ? `its log ends: ${last}` : "its log is empty";
}

/** Returns a clause that says how to read it, or "" if there was none. */
export function logEvidence(attempt: string, evidence: Strings, log: (module: string, line: string) => void): string {
  const lines = Object.entries(evidence).flatMap(([title, text]) =>
    linesOf(text)
      .slice(-linesLogged)
      .map((line) => `${attempt}: ${title}: ${cut(line, 1000)}`),
  );
  for (const line of lines) log(evidenceModule, line);
  return lines.length > 0 ? `"grigri debug-log --replay --include-module ${evidenceModule}" shows the evidence` : "";
}
