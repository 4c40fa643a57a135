/** A boot script as cloud-init's user data. */
import type { Strings } from "../base/records.ts";
import { mergeCloudConfig } from "../charm/cloud-config.ts";

/**
 * `bootcmd` runs at every boot, where `runcmd` would never finish what a power cut interrupted. Base64 needs no
 * quoting, and `echo` is built in, so the script's secret is in no process's arguments.
 */
export function userData(script: string, settings: Strings = {}): string {
  const file = "/run/grigri-boot";
  const write = `(umask 077; echo ${Buffer.from(script).toString("base64")} | base64 -d >${file})`;
  const command = `${write} && sh ${file} </dev/null`;
  const additions = settings["cloudinit-userdata"];
  return `#cloud-config\n${additions ? mergeCloudConfig(additions, command) : `bootcmd:\n  - ${JSON.stringify(command)}\n`}`;
}
