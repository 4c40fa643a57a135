import { validate } from "../../host/validate.ts";
import { defineCommand } from "../command.ts";
import { list } from "../flags.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Check a bundle or a charm, and print it merged and normalised.",
  details: `It needs no controller and no network, so what depends on a store charm's metadata is left for deploy.
What is sound but cannot be deployed, such as an offer or a Kubernetes charm, gets a warning.`,
  arguments: "PATH",
  flags: { overlay: list("FILE", "A bundle to lay over this one; may be repeated"), ...formatFlags("yaml", "json") },
  examples: ["./web", "bundle.yaml --overlay small.yaml --format json"],
  async run([path = ""], flags) {
    const { document, warnings } = await validate(path, flags.overlay);
    for (const warning of warnings) warn(warning);
    await emitDocument(document, flags);
  },
});
