import { defineCommand } from "../command.ts";
import { setConstraints } from "../constraints.ts";
import { modelFlag } from "../session.ts";

export const command = defineCommand({
  summary: "Set what an application's new machines must have.",
  details: "It replaces all of the application's constraints, and changes no machine that exists.",
  arguments: "APP [KEY=VALUE...]",
  flags: modelFlag,
  examples: ["web mem=8G cores=4"],
  run: ([application, ...words], flags) => setConstraints(flags.model, words, application),
});
