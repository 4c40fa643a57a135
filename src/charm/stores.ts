/** The `storage` section of a charm's metadata. */
import type { Store } from "./definition.ts";
import { quote } from "./findings.ts";
import { readSize } from "./scalars.ts";
import { type Field, get, type TreeReader } from "./tree.ts";

const storeKeys = "type description location minimum-size shared read-only multiple properties".split(" ");

export function readStore(read: TreeReader, name: string, { at, value }: Field): Store {
  const what = `storage ${quote(name)}`;
  const fields = read.map(value, what);
  read.unknownKeys(fields, storeKeys);
  const problem = (key: string, message: string, hint: string): void =>
    read.findings.problem(get(fields, key)?.at ?? at, `${what} ${message}`, hint);
  const text = (key: string): string | undefined => read.text(get(fields, key), `"${key}"`);
  const flag = (key: string): boolean => read.flag(get(fields, key), `"${key}"`) ?? false;

  if (!/^[a-z][a-z0-9_-]{0,62}$/i.test(name))
    problem("", "has a bad name", 'start with a letter, and use letters, digits, "-" and "_"');
  if (!get(fields, "type")) problem("", "has no type", 'add "type: filesystem" or "type: block"');
  const kind = read.choice(get(fields, "type"), '"type"', ["filesystem", "block"]) ?? "filesystem";

  const multiple = read.map(get(fields, "multiple"), '"multiple"');
  read.unknownKeys(multiple, ["range"]);
  const range = get(multiple, "range");
  const [, least, open, most] = /^(\d{1,9})(?:(\+|-$)|-(\d{1,9}))?$/.exec(read.text(range, '"range"') ?? "1") ?? [];
  if (least === undefined || Number(most) < Number(least))
    read.findings.problem(range?.at ?? at, `${what} has a bad range`, "write it as in 2, 0-3 or 1+");

  const minimumSize = readSize(text("minimum-size") ?? "0");
  if (minimumSize === undefined) problem("minimum-size", "has a bad minimum-size", "write it as in 512M or 10G");
  const location = text("location") ?? "";
  if (location && kind === "block") problem("location", "is a block device, and has a location", "take that out");
  else if (location && (!/^\/\P{Cc}{1,1023}$/u.test(location) || location.split("/").includes("..")))
    problem("location", "has a bad location", "give an absolute path, as in /srv/data");
  return {
    name,
    kind,
    minimum: Number(least ?? 1),
    maximum: open ? null : Number(most ?? least ?? 1),
    minimumSize: minimumSize ?? 0,
    location,
    readOnly: flag("read-only"),
    shared: flag("shared"),
  };
}
