import { writeYaml } from "../charm/yaml.ts";
import type { CallParams } from "../protocol/operations.ts";
import type { Connection } from "./connection.ts";

/** The model as the text of a bundle, and what that leaves out. */
export async function exportBundle(
  connection: Connection,
  params: CallParams<"export-bundle">,
): Promise<{ text: string; warnings: readonly string[] }> {
  const { bundle, overlay, warnings } = await connection.call("export-bundle", params);
  return { text: writeYaml(bundle) + (overlay ? `--- # overlay.yaml\n${writeYaml(overlay)}` : ""), warnings };
}
