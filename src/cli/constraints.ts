/** What the four commands about constraints share. With no application, they are about the model. */
import { parseConstraints } from "../charm/constraints.ts";
import type { FlagValues } from "./flags.ts";
import { emitDocument, emitValue, formatFlags, reportChanges } from "./output.ts";
import { modelFlag, openModel } from "./session.ts";

export const showFlags = { ...modelFlag, ...formatFlags("constraints", "json", "yaml") };

export async function showConstraints(flags: FlagValues<typeof showFlags>, application?: string): Promise<void> {
  const { format, output } = flags;
  const { connection, model } = await openModel(flags.model);
  const text = await connection.call("constraints", { model, application });
  return format === "constraints" ? emitValue(text, output) : emitDocument(parseConstraints(text), { format, output });
}

export async function setConstraints(named: string | undefined, words: string[], application?: string): Promise<void> {
  const { connection, model } = await openModel(named);
  await reportChanges(await connection.call("set-constraints", { model, application, constraints: words.join(" ") }));
}
