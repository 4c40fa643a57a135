import { GrigriError } from "../base/errors.ts";
import { confirm } from "./prompt.ts";
import { canAsk, warn } from "./terminal.ts";

export async function askConsent({ message, detail }: GrigriError): Promise<void> {
  const hint = "if you trust the charms, add --allow-unisolated";
  if (!canAsk()) throw new GrigriError("consent-required", message, { detail, hint });
  warn([message, detail].filter(Boolean).join("\n"));
  await confirm("Run them as you, with access to your files?", "nothing was deployed", hint);
}
