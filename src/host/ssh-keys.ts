/** Both sides' keys for one instance, made before it exists, so that nothing is trusted on first use. */
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GrigriError } from "../base/errors.ts";
import { withValues } from "./boot-script.ts";
import { flush } from "./files.ts";
import { runOpenSsh, type SshLogin } from "./ssh.ts";
import accessScript from "./ssh-access.sh";

/** Needs neither the user's settings and agent, nor the system's known hosts, and is swayed by none of them. */
const config = `# grigri's SSH settings, format 1. From this folder: ssh -F config root@ADDRESS
IdentityFile client_key
IdentitiesOnly yes
IdentityAgent none
PreferredAuthentications publickey
HostKeyAlias instance
HostKeyAlgorithms ssh-ed25519
StrictHostKeyChecking yes
UserKnownHostsFile known_hosts
GlobalKnownHostsFile /dev/null
CheckHostIP no
UpdateHostKeys no
`;

/** Rejects, with the fix, if OpenSSH's client is missing. */
export async function checkSshClient(): Promise<void> {
  await runOpenSsh("ssh", ["-V"]);
}

export class SshKeys {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Harmless if they exist. After a crash there are all of them or none. */
  async create(): Promise<void> {
    if (existsSync(this.#folder)) return;
    const draft = `${this.#folder}.new`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { mode: 0o700 });
    const [host] = await Promise.all([generate(draft, "host_key"), generate(draft, "client_key")]);
    for (const [name, text] of Object.entries({ config, known_hosts: `instance ${host}` })) {
      writeFileSync(join(draft, name), text, { mode: 0o600 });
    }
    for (const name of [...readdirSync(draft), "."]) flush(join(draft, name));
    renameSync(draft, this.#folder);
    flush(dirname(this.#folder));
  }

  /** For the instance to run as root at every boot. It holds the private host key. */
  script(root = ""): string {
    const read = (name: string): string => readFileSync(join(this.#folder, name), "utf8").trim();
    return withValues(accessScript, {
      root,
      host_key: read("host_key"),
      host_public_key: read("host_key.pub"),
      client_key: read("client_key.pub"),
    });
  }

  login(address: string): SshLogin {
    return { destination: `root@${address}`, trust: ["-F", "config"], folder: this.#folder };
  }

  /** Once no other instance will be made. What stays is enough to log in. */
  forgetHostKey(): void {
    rmSync(join(this.#folder, "host_key"), { force: true });
  }
}

/** Returns the public key. */
async function generate(folder: string, name: string): Promise<string> {
  const args = ["-q", "-t", "ed25519", "-N", "", "-C", "grigri-bootstrap", "-f", name];
  const { code, stderr } = await runOpenSsh("ssh-keygen", args, folder);
  if (code === 0) return readFileSync(join(folder, `${name}.pub`), "utf8");
  throw new GrigriError("storage-failed", `cannot make an SSH key in ${folder}`, { detail: stderr.trim() });
}
