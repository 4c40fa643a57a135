/** Measuring, cutting and quoting text that someone else chose. */

export function utf8Length(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** At most `longest` code units, the marker included. Half a surrogate pair would not be UTF-8, so none is left. */
export function cut(text: string, longest: number, marker = " [cut]"): string {
  if (text.length <= longest) return text;
  const end = longest - marker.length;
  return text.slice(0, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end) + marker;
}

/** As in `\u202e`, which JSON and YAML both read. */
export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** One word for a POSIX shell, whatever it holds. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** For a command that a person will paste: quoted only if it has to be. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : shellQuote(text);
}
