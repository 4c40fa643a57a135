import { GrigriError } from "../../base/errors.ts";
import { applyBundle, planBundle } from "../../client/bundles.ts";
import { desiredFlags, openBundle, readPruning } from "../bundle-deploy.ts";
import { findBundle } from "../bundle-source.ts";
import { defineCommand } from "../command.ts";
import { askConsent } from "../consent.ts";
import { text, toggle } from "../flags.ts";
import { colorFlags, wantsColor } from "../output.ts";
import { confirm, noPromptFlag } from "../prompt.ts";
import { describePrunable, questionFor, renderPlan } from "../render/plan.ts";
import { modelFlag } from "../session.ts";
import { note, print, warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Make the model match a bundle.",
  details: `It prints what "grigri plan" prints, and then does exactly that in one step, or nothing. It asks first only
if --prune has something to remove. "grigri wait" follows the rest.`,
  arguments: "BUNDLE",
  flags: {
    ...modelFlag,
    ...desiredFlags,
    ...noPromptFlag,
    plan: text("ID", 'Refuse unless the plan is still the one that "grigri plan" gave this id'),
    trust: toggle("Let the charms that ask read the cloud's credential"),
    "allow-unisolated": toggle("Agree to run the charms as you, on a cloud without isolation"),
    ...colorFlags,
  },
  examples: ["./bundle.yaml", "./bundle.yaml --prune", "./bundle.yaml --prune --no-prompt --plan 5f1d0c9a7b3e4d26"],
  async run([source = ""], flags) {
    const color = wantsColor({ ...flags, output: undefined });
    const how = { ...readPruning(flags), trust: flags.trust, allowUnisolated: flags["allow-unisolated"], askConsent };
    const { connection, prepared } = await openBundle(await findBundle(source, flags), flags, how);
    const plan = await planBundle(connection, prepared);
    for (const warning of plan.warnings) warn(warning);
    await print(renderPlan(plan.changes, color));
    if (flags.plan !== undefined && flags.plan !== plan.id) {
      throw new GrigriError("conflict", `the plan is no longer ${flags.plan}, so nothing was changed`, {
        hint: `it is now as shown above, with the id ${plan.id}`,
      });
    }
    if (plan.changes.length > 0) {
      const question = flags.prune && !flags["no-prompt"] && questionFor(plan);
      if (question) await confirm(question, "nothing was changed");
      const { warnings } = await applyBundle(connection, prepared, plan.id);
      for (const warning of warnings) if (!plan.warnings.includes(warning)) warn(warning);
      note('Applied. "grigri wait" follows the rest.');
    }
    if (!flags.prune && plan.prunable > 0) note(describePrunable(plan.prunable));
  },
});
