/** How bare YAML words read. This follows Go's yaml.v2, as Juju does: `yes` is true, but `22:22` and dates are text. */

const trueWord = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const falseWord = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;

/** Decimal or with a `0x`, `0o` or `0b` prefix, and with `_` between digits. A leading zero changes nothing. */
export function readNumber(text: string): number | undefined {
  if (!/^[-+]?\.?\d/.test(text)) return undefined;
  const digits = text.replace(/^[-+]/, "").replaceAll("_", "");
  if (!/^(0x[\da-f]+|0o[0-7]+|0b[01]+|(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?)$/i.test(digits)) return undefined;
  const size = Number(digits);
  if (!Number.isFinite(size)) return undefined;
  return text.startsWith("-") ? 0 - size : size;
}

export function readBareScalar(text: string): string | number | boolean | null {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (trueWord.test(text)) return true;
  if (falseWord.test(text)) return false;
  if (/^[-+]?\.(inf|Inf|INF)$/.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^\.(nan|NaN|NAN)$/.test(text)) return Number.NaN;
  return readNumber(/^[-+]?0[0-7_]+$/.test(text) ? text.replace("0", "0o") : text) ?? text;
}

/** Every spelling that YAML or Juju's command line takes. */
export function readBoolean(text: string): boolean | undefined {
  if (/^(true|t|yes|y|on|1)$/i.test(text)) return true;
  return /^(false|f|no|n|off|0)$/i.test(text) ? false : undefined;
}

/** In MiB, rounded up. A bare number is MiB already, and units are powers of 1024. */
export function readSize(text: string): number | undefined {
  const [, amount, unit = "M"] = /^(\d{1,15}(?:\.\d{1,15})?)(?:([MGTPEZY])(?:i?B)?)?$/i.exec(text) ?? [];
  const size = Math.ceil(Number(amount) * 1024 ** "MGTPEZY".indexOf(unit.toUpperCase()));
  return Number.isSafeInteger(size) ? size : undefined;
}
