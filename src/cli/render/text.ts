/** Charms and other users choose much of what we print. None of it may move the cursor, or recolour or reorder text. */

/** Colour and cursor sequences, and titles and links, go whole, so that their parameters do not litter the text. */
const escapeSequences = /\p{Cc}(?<![\n\t\r])(?:\[[0-?]*[ -/]*[@-~]|\]\d+;\P{Cc}*(?:\p{Cc}\\)?)/gu;
const controls = /[^\P{Cc}\n\t]|[\u2028-\u202e\u2066-\u2069]/gu;

export function printable(text: string): string {
  return /[^ -~\n]/.test(text) ? text.replaceAll(escapeSequences, "").replaceAll(controls, "") : text;
}

export function oneLine(text: string): string {
  return /[^ -~]/.test(text) ? printable(text).replaceAll(/[\n\t]+/g, " ") : text;
}

/** JSON and YAML writers escape the C0 controls, but leave these, which terminals also obey. */
export function escapeUpperControls(quoted: string): string {
  return quoted.replaceAll(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

export function indent(text: string, by = "  "): string {
  return text.replaceAll(/^(?=.)/gm, by);
}

const colorCodes = { red: 31, green: 32, yellow: 33, blue: 94, bold: 1 };
export type Color = keyof typeof colorCodes;

export function paint(text: string, color: Color | undefined): string {
  return color && text ? `\x1b[${colorCodes[color]}m${text}\x1b[0m` : text;
}
