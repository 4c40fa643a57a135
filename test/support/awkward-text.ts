/** Text that a shell, SQL, a terminal or a browser would each take for more than text. */

/** A shell that runs any of it makes the file `marker`. Arguments can carry it. */
export function awkwardText(marker: string): string {
  const touch = `touch ${marker}`;
  const shell = `it's "quoted" \\ $(${touch}) \`${touch}\` '; ${touch}; ' %s $& {a: [b]} # c`;
  const terminal = "\x1b]0;title\x07\x1b[2J\x9b1m\b\u202e\u2067\u200f\u2028\u0085";
  return `${shell}'); DROP TABLE units; -- <b>\nERROR forged\r\n\t${terminal}日本語 שלום e\u0301 🧗`;
}

/** What no argument can carry, and what looks like the way that the stores escape it. */
export const unstorableText = "a\0b \ud83e c \uddd7 \x010000";

/** What a terminal obeys, apart from line breaks and tabs. */
export const terminalControls = /[^\P{Cc}\n\t]|[\u2028\u2029\p{Bidi_Control}]/u;
