/** A boot script as cloud-init's user data. */

/**
 * `bootcmd` runs at every boot, where `runcmd` would never finish what a power cut interrupted. Base64 needs no
 * quoting, and `echo` is built in, so the script's secret is in no process's arguments.
 */
export function userData(script: string): string {
  const file = "/run/grigri-boot";
  const write = `(umask 077; echo ${Buffer.from(script).toString("base64")} | base64 -d >${file})`;
  return `#cloud-config\nbootcmd:\n  - ${JSON.stringify(`${write} && sh ${file} </dev/null`)}\n`;
}
