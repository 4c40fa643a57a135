/**
 * Neither engine's text holds half a surrogate pair. PostgreSQL refuses NUL, and SQLite's bindings end a text there. Each
 * is stored as U+0001 and four hex digits.
 */

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to escape
const unstorable = /[\0\x01\p{Surrogate}]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape itself
const escapes = /\x01(000[01]|d[89a-f][0-9a-f]{2})/g;

export function toStored(text: string): string {
  return text.replace(unstorable, (unit) => `\x01${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function fromStored(text: string): string {
  return text.replace(escapes, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
