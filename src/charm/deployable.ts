import type { Problem } from "../base/errors.ts";
import { jujuVersion } from "../base/version.ts";
import type { CharmDefinition } from "./definition.ts";
import { quote } from "./findings.ts";
import { profileRefusals } from "./lxd-profile.ts";

/** What the charm needs that grigri cannot give it. `force` waives its `assumes` and the limits on its LXD profile. */
export function checkDeployable(charm: CharmDefinition, force = false): Problem[] {
  const problems: Problem[] = [];
  const refuse = (reason: string, hint: string): void => {
    problems.push({ message: `charm "${charm.name}" ${reason}, which is not supported`, hint });
  };
  if (charm.kubernetes) refuse("needs Kubernetes", "use the charm's version for machines");
  for (const { name } of charm.storage.filter(({ shared, minimum }) => shared && minimum > 0)) {
    refuse(`needs shared storage ${quote(name)}`, 'if each unit can have its own, take out "shared: true"');
  }
  if (force || charm.kubernetes) return problems;
  for (const unmet of charm.unmetAssumptions) {
    problems.push({
      message: `charm "${charm.name}" assumes ${unmet}, but this is a machine model at the level of Juju ${jujuVersion}`,
      hint: "use another revision of the charm, or add --force to try this one",
    });
  }
  for (const refusal of profileRefusals(charm.lxdProfile)) {
    problems.push({
      message: `charm "${charm.name}" has an ${refusal}`,
      hint: "if you trust the charm with that, add --force",
    });
  }
  return problems;
}
