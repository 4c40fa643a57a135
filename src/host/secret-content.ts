/** A secret's content as people and charms write it, for the commands and the hook tools alike. */
import { GrigriError } from "../base/errors.ts";
import type { Strings } from "../base/records.ts";
import { checkSecretContent, isSecretKey, type SecretContent } from "../base/secrets.ts";

export const contentUsage = "[KEY[#base64|#file]=VALUE...]";

interface Sources {
  /** Each `KEY=VALUE`, `KEY#base64=VALUE` or `KEY#file=PATH`. */
  readonly words: readonly string[];
  /** A YAML or JSON map, which the words override. */
  readonly document: Readonly<{ text: string; file: string }> | undefined;
  readBase64(path: string): string | Promise<string>;
}

/** Undefined if the sources hold no key. */
export async function readSecretContent({ words, document, readBase64 }: Sources): Promise<SecretContent | undefined> {
  const pairs = words.map(splitPair);
  if (document) {
    const { parseSecretFile } = await import("../charm/secret-file.ts");
    pairs.unshift(...parseSecretFile(document.text, document.file));
  }
  const encoded = new Map<string, string>();
  for (const [name, value] of pairs) {
    const key = name.replace(/#(base64|file)$/, "");
    if (key === name) encoded.set(key, Buffer.from(value).toString("base64"));
    else encoded.set(key, name.endsWith("#file") ? await readBase64(value) : value.replaceAll(/\s/g, ""));
  }
  if (encoded.size === 0) return undefined;
  const content = Object.fromEntries(encoded);
  checkSecretContent(content);
  return content;
}

/** A word that is no pair may be a value that has lost its key, even one that ends in base64's `=`. */
function splitPair(word: string, index: number): [string, string] {
  const equals = word.indexOf("=");
  const [name, value] = [word.slice(0, equals), word.slice(equals + 1)];
  if (equals > 0 && (/[^=]/.test(value) || isSecretKey(name))) return [name, value];
  throw new GrigriError("usage", `key value ${index + 1} not valid: expected KEY=VALUE`);
}

/** As text, in the order of the keys. */
export function decodeSecretContent(content: SecretContent): Strings {
  const keys = Object.keys(content).sort();
  return Object.fromEntries(keys.map((key) => [key, Buffer.from(content[key] ?? "", "base64").toString()]));
}
