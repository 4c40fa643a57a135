import { planBundle } from "../../client/bundles.ts";
import { desiredFlags, openBundle, readPruning } from "../bundle-deploy.ts";
import { findBundle } from "../bundle-source.ts";
import { defineCommand } from "../command.ts";
import { colorFlags, emit, emitDocument, formatFlags, wantsColor } from "../output.ts";
import { describePrunable, renderPlan } from "../render/plan.ts";
import { modelFlag } from "../session.ts";
import { note, warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Show what applying a bundle would change, and why.",
  details: `BUNDLE is a .yaml file, a path that starts with ./ or /, or a name in the store.
Nothing is changed or uploaded. Give the plan's id to "grigri apply --plan" to do exactly this or nothing.`,
  arguments: "BUNDLE",
  flags: { ...modelFlag, ...desiredFlags, ...formatFlags("text", "json", "yaml"), ...colorFlags },
  examples: ["./bundle.yaml", "./bundle.yaml --overlay ./small.yaml --prune", "./bundle.yaml --format json"],
  async run([source = ""], flags) {
    const { format, output } = flags;
    const color = wantsColor(flags);
    // A plan shows who would be trusted; only applying it needs --trust.
    const how = { ...readPruning(flags), trust: true };
    const { connection, prepared } = await openBundle(await findBundle(source, flags), flags, how);
    const plan = await planBundle(connection, prepared);
    if (format !== "text") return emitDocument(plan, { format, output });
    for (const warning of plan.warnings) warn(warning);
    await emit(renderPlan(plan.changes, color), output);
    if (plan.changes.length > 0) note(`Its id, for "grigri apply --plan", is ${plan.id}.`);
    if (!flags.prune && plan.prunable > 0) note(describePrunable(plan.prunable));
  },
});
