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
  for (const { name } of charm.storage.filter(({ shared, minimum }) => shared && minimum > 0)) {
    refuse(`needs shared storage ${quote(name)}`, 'if each unit can have its own, take out "shared: true"');
  }
  return problems;
}
