import { defineCommand } from "../command.ts";
import { setConstraints } from "../constraints.ts";
import { modelFlag } from "../session.ts";

export const command = defineCommand({
  summary: "Set what a model's new machines must have.",
  details: `It replaces all of the model's constraints, and changes no machine that exists. An application's or a
machine's own value for a key wins.`,
  arguments: "[KEY=VALUE...]",
  flags: modelFlag,
  examples: ["mem=4G cores=2", "arch=arm64"],
  run: (words, flags) => setConstraints(flags.model, words),
});
