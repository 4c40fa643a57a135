/** Charms and other users choose much of what we print. None of it may move the cursor, or recolour or reorder text. */
import { unicodeEscape } from "../../base/text.ts";

/** Colour and cursor sequences, and titles and links, go whole, so that their parameters do not litter the text. */
const escapeSequences = /\p{Cc}(?<![\n\t\r])(?:\[[0-?]*[ -/]*[@-~]|\]\d+;\P{Cc}*(?:\p{Cc}\\)?)/gu;
const controls = /[^\P{Cc}\n\t]|[\u2028\u2029\p{Bidi_Control}]/gu;
const takeNoCell = /[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/gu;
/** East Asian scripts and emoji, but for the halves of flags. A library's tables would be read at every start. */
const takeTwoCells =
  /[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\ua960-\ua97f\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]|(?!\p{RI})\p{Emoji_Presentation}/gu;

export function printable(text: string): string {
  return /[^ -~\n]/.test(text) ? text.replaceAll(escapeSequences, "").replaceAll(controls, "") : text;
}

export function oneLine(text: string): string {
  return /[^ -~]/.test(text) ? printable(text).replaceAll(/[\n\t]+/g, " ") : text;
}

/** `JSON.stringify` escapes only the C0 controls, and terminals obey the others too. */
export function printableJson(value: unknown): string {
  const json = JSON.stringify(value);
  return /[^ -~]/.test(json) ? json.replaceAll(controls, unicodeEscape) : json;
}

/** How many of a terminal's cells one printable line takes. */
export function widthOf(line: string): number {
  return /[^ -~]/.test(line) ? [...line.replaceAll(takeNoCell, "").replaceAll(takeTwoCells, "  ")].length : line.length;
}

export function indent(text: string, by = "  "): string {
  return text.replaceAll(/^(?=.)/gm, by);
}

const colorCodes = { red: 31, green: 32, yellow: 33, blue: 94, bold: 1 };
export type Color = keyof typeof colorCodes;

export function paint(text: string, color: Color | undefined): string {
  return color && text ? `\x1b[${colorCodes[color]}m${text}\x1b[0m` : text;
}
