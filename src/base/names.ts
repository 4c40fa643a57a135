/** Names of the things in a model, by Juju's rules. */
export const longestName = 63;

export function isApplicationName(name: string): boolean {
  const [first = "", ...rest] = name.split("-");
  const hasLetter = (part: string): boolean => /^[a-z0-9]+$/.test(part) && /[a-z]/.test(part);
  return name.length <= longestName && /^[a-z][a-z0-9]*$/.test(first) && rest.every(hasLetter);
}

export const applicationNameRule =
  "use lower-case letters, digits and hyphens; start with a letter, and put a letter in each part";

/** A model is also looked up by its UUID, so a name of that form could stand in for another user's model. */
export function isModelName(name: string): boolean {
  const isUuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(name);
  return name.length <= longestName && /^[a-z0-9][a-z0-9-]*$/.test(name) && !isUuid;
}

export function isUnitName(name: string): boolean {
  return /^[^/]+\/(0|[1-9]\d*)$/.test(name) && isApplicationName(applicationOf(name));
}

/** `web` for `web/3`, and for `web`. */
export function applicationOf(unit: string): string {
  const slash = unit.indexOf("/");
  return slash < 0 ? unit : unit.slice(0, slash);
}

/** `unit-web-3` for `web/3`. */
export function unitTag(unit: string): string {
  return `unit-${unit.replace("/", "-")}`;
}

/** `3` for `3/lxd/0`. Undefined for a machine that is not a container. */
export function hostOf(machine: string): string | undefined {
  const slash = machine.indexOf("/");
  return slash < 0 ? undefined : machine.slice(0, slash);
}

export function machineTag(machine: string): string {
  return `machine-${machine.replaceAll("/", "-")}`;
}

/** A text that orders `web/2` before `web/10`. Avoids Intl, which is slow to load. */
export function sortKey(name: string): string {
  return name.replaceAll(/\d+/g, (digits) => digits.padStart(12, "0"));
}

export function compareNames(a: string, b: string): number {
  const [left, right] = [sortKey(a), sortKey(b)];
  return left < right ? -1 : Number(left > right);
}

/** `*` matches any text. No regular expression, so no pattern can take long. */
export function fitsPattern(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return name === first;
  let from = name.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const found = from < 0 ? -1 : name.indexOf(part, from);
    from = found < 0 ? -1 : found + part.length;
  }
  return from >= 0 && name.length - from >= last.length && name.endsWith(last);
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** Starts the placement of a host that was added by hand. */
export const sshPrefix = "ssh:";
