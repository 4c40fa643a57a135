/** lxd-profile.yaml: what a charm asks of the container that it runs in. */
import type { Strings } from "../base/records.ts";
import type { LxdProfile } from "./definition.ts";
import { quote } from "./findings.ts";
import { get, type Tree, type TreeReader } from "./tree.ts";

const allowedDevices = ["unix-char", "unix-block", "gpu", "usb"];

function readStrings(read: TreeReader, tree: Tree | undefined, what: string): Strings {
  return Object.fromEntries(
    [...read.map(tree, what)].map(([key, { value }]) => [key, read.text(value, quote(key)) ?? ""]),
  );
}

/** Null if it asks for nothing. */
export function readLxdProfile(read: TreeReader, tree: Tree | undefined): LxdProfile | null {
  const fields = read.map(tree, "the file");
  read.unknownKeys(fields, ["name", "description", "config", "devices"]);
  const description = read.text(get(fields, "description"), '"description"') ?? "";
  const config = readStrings(read, get(fields, "config"), '"config"');
  const devices = [...read.map(get(fields, "devices"), '"devices"')].map(([name, { value }]): [string, Strings] => [
    name,
    readStrings(read, value, `device ${quote(name)}`),
  ]);
  if (Object.keys(config).length === 0 && devices.length === 0) return null;
  return { description, config, devices: Object.fromEntries(devices) };
}

/** What Juju's allow-list refuses unless it is forced, in the words that Juju's clients know. */
export function profileRefusals(profile: LxdProfile | null): string[] {
  const types = Object.values(profile?.devices ?? {}).flatMap(({ type }) => type ?? []);
  const keys = Object.keys(profile?.config ?? {});
  return [
    ...[...new Set(types)].filter((type) => !allowedDevices.includes(type)).map((type) => `device type ${quote(type)}`),
    ...keys.filter((key) => /^(boot|limits|migration)/.test(key)).map((key) => `config value ${quote(key)}`),
  ].map((what) => `invalid lxd-profile.yaml: contains ${what}`);
}
