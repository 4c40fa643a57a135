/** Hosts with a real sshd, and a user who has a key, known hosts and an SSH configuration for them. */
import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { authorize, PlainHosts } from "./hypervisor/metal.ts";

/** All that grigri might leave on a host. */
const traces = `
ls -d /var/lib/* /var/log/* /usr/sbin/* /run/* /dev/* /etc/* /etc/*.d/* /etc/apt/*/* | grep -E 'juju|grigri'
find /etc/systemd/system /home /root /srv ! -name '.sudo*' | sort
cksum /etc/environment /home/*/.ssh/authorized_keys /root/.ssh/authorized_keys 2>&1
systemctl list-units --all --no-legend 'grigri*'
findmnt --raw --noheadings --output TARGET | grep -v ^/run/
pgrep --list-full 'node|sleep'
:`;

/** A user's keys and SSH configuration. */
export class SshUser {
  readonly folder = mkdtempSync(join(tmpdir(), "grigri-ssh-"));
  /** ssh finds its configuration through the password file, so a script in front of it has to name this one. */
  readonly env = { PATH: `${this.folder}:${process.env.PATH}` };

  constructor() {
    const ssh = execFileSync("sh", ["-c", "command -v ssh"], { encoding: "utf8" }).trim();
    writeFileSync(join(this.folder, "ssh"), `#!/bin/sh\nexec ${ssh} -F ${this.folder}/config "$@"\n`);
    chmodSync(join(this.folder, "ssh"), 0o755);
    this.configure("");
  }

  /** Returns the public key. */
  newKey(name: string): string {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(this.folder, name)]);
    return readFileSync(join(this.folder, `${name}.pub`), "utf8");
  }

  configure(text: string): void {
    const usual = [`IdentityFile ${this.folder}/key`, `UserKnownHostsFile ${this.folder}/known_hosts`];
    writeFileSync(join(this.folder, "config"), [text, "Host *", ...usual, "IdentityAgent none", ""].join("\n"));
  }

  async close(): Promise<void> {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export class Site extends SshUser {
  readonly addresses: Record<string, string> = {};
  readonly hosts: PlainHosts;

  /** On each host, `ubuntu` has the user's key, and sudo with no password. */
  static async start(...names: string[]): Promise<Site> {
    const site = new Site(await PlainHosts.start());
    const setUp = `${authorize("ubuntu", site.newKey("key"))}echo 'ubuntu ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/ubuntu`;
    for (const { name, address, hostKey } of await Promise.all(names.map((name) => site.hosts.boot(name, setUp)))) {
      site.addresses[name] = address;
      appendFileSync(join(site.folder, "known_hosts"), `${address},[${address}]:2222 ${hostKey}\n`);
    }
    return site;
  }

  private constructor(hosts: PlainHosts) {
    super();
    this.hosts = hosts;
  }

  login(name: string, user = "ubuntu"): string {
    return `${user}@${this.addresses[name]}`;
  }

  /** As root, from the console. */
  on(name: string, script: string): Promise<string> {
    return this.hosts.hypervisor.exec(name, "sh", "-c", script);
  }

  traces(name: string): Promise<string> {
    return this.on(name, traces);
  }

  override async close(): Promise<void> {
    await this.hosts.close();
    await super.close();
  }
}
