/** PostgreSQL's text holds neither NUL nor half a surrogate pair. Each is stored as U+0001 and four hex digits. */

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to escape
const unstorable = /[\0\x01\p{Surrogate}]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape itself
const escapes = /\x01([0-9a-f]{4})/g;

export function toStored(text: string): string {
  return text.replace(unstorable, (unit) => `\x01${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function fromStored(text: string): string {
  return text.replace(escapes, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
