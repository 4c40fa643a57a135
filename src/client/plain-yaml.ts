/**
 * The one YAML layout that we write client files in, and a reader for exactly that layout. It spares most commands the
 * YAML library, which takes longer to load than `status` takes to run.
 */

export type YamlMap = Record<string, unknown>;

export function isMap(value: unknown): value is YamlMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const isWord = (text: string): boolean =>
  /^[a-z][\w/-]*$/.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text);

/** Lines of printable ASCII, as in a certificate, which a `|` block holds unchanged. */
const isBlock = (text: string): boolean => /^([!-~][ -~]*\n)+$/.test(text);

/** JSON is YAML, except that YAML forbids or folds a few characters that JSON leaves bare. */
function flow(value: unknown): string {
  if (typeof value === "bigint") return `${value}`;
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (isMap(value)) {
    const pairs = Object.entries(value).map(([key, item]) => `${flow(key)}: ${flow(item)}`);
    return `{${pairs.join(", ")}}`;
  }
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replaceAll(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

const inline = (value: unknown): string => (typeof value === "string" && isWord(value) ? value : flow(value));

export function writePlainYaml(map: YamlMap, indent = ""): string {
  let text = "";
  for (const [key, value] of Object.entries(map)) {
    if (value === undefined) continue;
    text += `${indent}${inline(key)}:`;
    if (isMap(value) && Object.keys(value).length > 0) text += `\n${writePlainYaml(value, `${indent}  `)}`;
    else if (typeof value === "string" && isBlock(value)) text += ` |\n${value.replaceAll(/.+/g, `${indent}  $&`)}`;
    else text += ` ${inline(value)}\n`;
  }
  return text;
}

/** Undefined unless writing the result gives back this very text, so a hand-edited file is never misread. */
export function readPlainYaml(text: string): YamlMap | undefined {
  const lines = text.split("\n").reverse();
  const nextIsAt = (indent: string): boolean => lines.length > 1 && lines.at(-1)?.startsWith(indent) === true;
  const scalar = (word: string): unknown => (isWord(word) ? word : JSON.parse(word));
  const block = (indent: string): string => {
    let content = "";
    while (nextIsAt(indent)) content += `${lines.pop()?.slice(indent.length)}\n`;
    return content;
  };
  const map = (indent: string): YamlMap => {
    const entries: [unknown, unknown][] = [];
    while (nextIsAt(indent)) {
      const [, key = "", rest] = /^ *("[^"]*"|[^:]*):(?: (.*))?$/.exec(lines.pop() ?? "") ?? [];
      const deeper = `${indent}  `;
      entries.push([scalar(key), rest === undefined ? map(deeper) : rest === "|" ? block(deeper) : scalar(rest)]);
    }
    return Object.fromEntries(entries);
  };
  try {
    const value = map("");
    return writePlainYaml(value) === text ? value : undefined;
  } catch {
    return undefined;
  }
}
