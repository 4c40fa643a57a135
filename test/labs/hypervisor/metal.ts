/**
 * The hypervisor for `metal-lab`, and plain hosts with an sshd to boot on it.
 *
 *   const hosts = await PlainHosts.start();
 *   const { name, address, hostKey } = await hosts.boot("db", authorize("ubuntu", publicKey));
 *   await hosts.hypervisor.exec(name, "ls", "/var/lib");
 *   await hosts.power(name, false);
 *   await hosts.close();
 */
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "../../e2e/harness/until.ts";
import type { Guest } from "./guest.ts";
import { Hypervisor } from "./hypervisor.ts";

/** This computer, to guests and to the lab alike. */
export const labAddress = "192.0.2.1";

/** The guests' addresses must be in 198.18.0.0/16. A lab has room for one hypervisor at a time. */
export function metalHypervisor(guests: () => readonly Guest[]): Promise<Hypervisor> {
  const outside = process.env.METAL_LAB_NETNS;
  if (!outside) throw new Error("the hypervisor runs under `test/labs/metal-lab exec`");
  const folder = join(tmpdir(), `grigri-guests-${randomUUID()}`);
  return Hypervisor.start({ folder, outside, ranges: ["198.18.0.0/16"], guests: async () => guests() });
}

/** A script that makes the user if need be, and lets the key log in. */
export const authorize = (user: string, publicKey: string): string => `
id ${user} >/dev/null 2>&1 || useradd --create-home --shell /bin/bash --password '*' ${user}
install -d -m 700 -o ${user} ~${user} ~${user}/.ssh
echo '${publicKey.trim()}' >>~${user}/.ssh/authorized_keys
`;

export class PlainHosts {
  readonly hypervisor: Hypervisor;
  readonly #guests: Map<string, Guest>;

  static async start(): Promise<PlainHosts> {
    const guests = new Map<string, Guest>();
    return new PlainHosts(await metalHypervisor(() => [...guests.values()]), guests);
  }

  private constructor(hypervisor: Hypervisor, guests: Map<string, Guest>) {
    this.hypervisor = hypervisor;
    this.#guests = guests;
  }

  /** Resolves once its sshd listens, and `script` has run on it as root. `name` is its host name and its id. */
  async boot(name: string, script = ""): Promise<{ name: string; address: string; hostKey: string }> {
    const number = this.#guests.size + 10;
    const address = `198.18.100.${number}`;
    const port = { mac: `52:54:00:64:00:${number}`, addresses: [`${address}/24`], rules: null };
    this.#guests.set(name, { id: name, hostname: name, running: true, userData: "", port, disks: [] });
    await this.power(name, true);
    await this.hypervisor.exec(name, "sh", "-ec", script);
    return { name, address, hostKey: await this.hypervisor.exec(name, "cat", "/etc/ssh/ssh_host_ed25519_key.pub") };
  }

  /** Off is a power cut. */
  async power(name: string, running: boolean): Promise<void> {
    const guest = this.#guests.get(name);
    if (!guest) throw new Error(`there is no host ${name}`);
    this.#guests.set(name, { ...guest, running });
    await this.hypervisor.catchUp();
    if (running) await until(`sshd on ${name}`, () => this.hypervisor.exec(name, "systemctl", "is-active", "ssh"));
  }

  close(): Promise<void> {
    return this.hypervisor.close();
  }
}
