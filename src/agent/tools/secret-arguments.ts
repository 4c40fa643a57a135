/** The arguments that the secret tools share. None that could be content is quoted in an error. */
import { parseDuration } from "../../base/duration.ts";
import { GrigriError, hasCode } from "../../base/errors.ts";
import {
  parseSecretUri,
  rotatePolicies,
  type SecretContent,
  secretLimits,
  secretNotFound,
} from "../../base/secrets.ts";
import { readSecretContent } from "../../host/secret-content.ts";
import type { SecretSettings } from "./secret-changes.ts";
import { badArgument, type Flag, type ToolCall } from "./tool.ts";

export const settingFlags: Readonly<Record<string, Flag>> = {
  label: { value: "LABEL", help: "the owner's name for the secret" },
  description: { value: "TEXT", help: "what it is for" },
  expire: { value: "WHEN", help: "when this revision expires: an RFC 3339 time, or a duration such as 24h" },
  rotate: { value: "POLICY", help: rotatePolicies.join(", ") },
  owner: { value: "OWNER", help: "application (the default) or unit; it is fixed when the secret is added" },
  file: { value: "FILE", help: "a YAML or JSON map of keys and values; - reads standard input" },
};

/** The id in the first argument. */
export function chosenSecret({ context, args: [text] }: ToolCall): string {
  if (text === undefined || text.includes("=")) throw badArgument("missing secret URI");
  const uri = parseSecretUri(text);
  if (!uri) throw badArgument(`secret URI "${text}" not valid`);
  if ((uri.model ?? context.model) !== context.model) throw secretNotFound(text);
  return uri.id;
}

/** An empty one counts as none. */
export function textFlag({ flags }: ToolCall, name: "label" | "description"): string | undefined {
  const text = flags.get(name) || undefined;
  if (text && text.length > secretLimits.textLength)
    throw badArgument(`the ${name} is longer than ${secretLimits.textLength} characters`);
  return text;
}

export function chosenOwner({ flags }: ToolCall): "unit" | "application" {
  const owner = flags.get("owner") ?? "application";
  if (owner !== "unit" && owner !== "application") throw badArgument(`secret owner "${owner}" not valid`);
  return owner;
}

export function chosenSettings(call: ToolCall): SecretSettings {
  const [label, description] = [textFlag(call, "label"), textFlag(call, "description")];
  const [policy, expire] = [call.flags.get("rotate"), call.flags.get("expire")];
  const rotation = rotatePolicies.find((known) => known === policy);
  if (policy && !rotation) throw badArgument(`rotate policy "${policy}" not valid`);
  return {
    ...(label && { label }),
    ...(description && { description }),
    ...(rotation && { rotation }),
    ...(expire && { expires: parseExpiry(expire, call.context.secretChanges.now()) }),
  };
}

const timestamp = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(?:\.\d+)?(Z|[+-]\d\d:\d\d)?$/;

/** ops leaves out the zone of a naive datetime, which Juju reads as UTC. */
function parseExpiry(text: string, now: number): number {
  const [, date, zone] = timestamp.exec(text) ?? [];
  try {
    // `Date` would take 30 February for a day in March.
    const isReal = date && new Date(date).toISOString().startsWith(date);
    const time = isReal ? Date.parse(zone ? text : `${text}Z`) : now + parseDuration(text);
    if (/^\d{4}-/.test(new Date(time).toISOString())) return time;
  } catch {
    // Whichever part was wrong, the remedy is the same.
  }
  throw badArgument(`expire time or duration "${text}" not valid`);
}

export async function chosenContent(
  { flags, io }: ToolCall,
  words: readonly string[],
): Promise<SecretContent | undefined> {
  const file = flags.get("file");
  const document = file ? { file, text: await (file === "-" ? io.readStdin() : io.readFile(file)) } : undefined;
  try {
    return await readSecretContent({ words, document, readBase64: (path) => io.readFile(path, "base64") });
  } catch (error) {
    // A tool's error is one line, so the place of the first fault has to be part of it.
    const problem = hasCode(error, "invalid") ? error.problems?.[0] : undefined;
    throw problem ? new GrigriError("invalid", `${problem.at}: ${problem.message}`) : error;
  }
}
