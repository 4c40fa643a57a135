/** What the commands for secrets have in common. */
import type { SecretContent } from "../base/secrets.ts";
import { readSecretContent } from "../host/secret-content.ts";
import { readSmallFile } from "../host/text-file.ts";
import { type Flag, text, usageError, whole } from "./flags.ts";
import { readInput } from "./settings.ts";

export const contentFlags = {
  file: text("FILE", "Read keys and values from this YAML or JSON map; - is stdin"),
  info: text("TEXT", "What the secret is for"),
};

export const contentHelp =
  "KEY#base64=VALUE gives an encoded value, and KEY#file=PATH a file's bytes. Other users of this computer can see\na command's arguments, so prefer --file or #file.";

export function revisionFlag(help: string, spelling?: { short: string }): Flag<number | undefined> {
  return whole(help, 1, Number.MAX_SAFE_INTEGER, spelling);
}

export async function readContent(
  secret: string,
  words: readonly string[],
  file: string | undefined,
): Promise<SecretContent | undefined> {
  // Sent on as a name, the value would come back in an error.
  if (secret.includes("=")) throw usageError("the secret's name must come before its first KEY=VALUE");
  const document = file === undefined ? undefined : await readInput(file);
  return readSecretContent({ words, document, readBase64: (path) => readSmallFile(path).toString("base64") });
}
