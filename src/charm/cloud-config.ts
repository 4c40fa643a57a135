/** `cloudinit-userdata`: a user's additions to the cloud-config of each new machine. */
import { GrigriError } from "../base/errors.ts";
import { Findings } from "./findings.ts";
import { type Tree, TreeReader } from "./tree.ts";
import { readTree, writeTree } from "./yaml.ts";

const name = "cloudinit-userdata";
/** With the boot script, it must fit in the 64 KiB of base64 that OpenStack takes. */
const mostBytes = 32 * 1024;

/** The user's YAML, with `bootCommand` first in `bootcmd`. Values keep their spelling, for cloud-init to interpret. */
export function mergeCloudConfig(text: string, bootCommand: string): string {
  const findings = new Findings();
  const read = new TreeReader(findings);
  const fields = new Map(read.map(readTree(text, name, findings), "it"));
  const place = { file: name, at: name };
  const take = (key: string): readonly Tree[] => {
    const items = read.list(fields.get(key)?.value, key);
    fields.delete(key);
    return items;
  };
  const put = (key: string, items: readonly Tree[]): void => {
    if (items.length > 0) fields.set(key, { at: name, value: { ...place, kind: "list", items } });
  };
  put("packages", take("packages"));
  put("bootcmd", [{ ...place, kind: "scalar", text: bootCommand, bare: false }, ...take("bootcmd")]);
  put("runcmd", ["preruncmd", "runcmd", "postruncmd"].flatMap(take));
  findings.settle(`cannot read ${name}`);
  return writeTree({ ...place, kind: "map", fields });
}

export function checkCloudConfig(text: string): string {
  if (text.startsWith("#!")) {
    throw new GrigriError("invalid", `${name} must be a cloud-config, not a script`, {
      hint: 'list its commands under "postruncmd:"',
    });
  }
  if (new TextEncoder().encode(mergeCloudConfig(text, "")).length <= mostBytes) return text;
  throw new GrigriError("too-large", `${name} is larger than ${mostBytes / 1024} KiB`, {
    hint: "have it download what is large",
  });
}
