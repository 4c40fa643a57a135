import type { Problem } from "../base/errors.ts";
import type { CharmDefinition } from "./definition.ts";
import { quote } from "./findings.ts";

/** What the charm needs that grigri cannot give it. */
export function checkDeployable(charm: CharmDefinition): Problem[] {
  const problems: Problem[] = [];
  const refuse = (reason: string, hint: string): void => {
    problems.push({ message: `charm "${charm.name}" ${reason}, which is not supported`, hint });
  };
  if (charm.kubernetes) refuse("needs Kubernetes", "use the charm's version for machines");
  if (charm.subordinate) refuse("is a subordinate", "leave it out, along with its relations");
  for (const { name } of charm.storage.filter(({ minimum }) => minimum > 0)) {
    refuse(`needs storage ${quote(name)}`, 'if it can run without, give the store "multiple: {range: 0-1}"');
  }
  return problems;
}
