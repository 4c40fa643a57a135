/** Drives `lxd-lab` from a test. The lab is the one that LXD_LAB_DIR names, as `lxd-lab exec` sets it. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packageFile } from "../../src/host/installation.ts";
import { patienceMs } from "../e2e/harness/until.ts";
import { throughRelay } from "./lxc-relay.ts";

export interface LabEnvironment {
  readonly LXD_LAB_DIR: string;
  readonly LXD_DIR: string;
  readonly LXD_CONF: string;
  readonly LXD_SOCKET: string;
  /** Reachable only under `lxd-lab exec`, as are the containers. */
  readonly LXD_LAB_URL: string;
  readonly LXD_LAB_GATEWAY: string;
  readonly LXD_LAB_IMAGE: string;
  readonly LXD_LAB_NETNS: string;
  readonly LXD_LAB_SERVER: "lxd" | "incus";
  /** That server's command line. */
  readonly LXD_LAB_CLIENT: string;
}

/** The constraint for an instance whose creation may be cut short. */
export const onDirPool = "root-disk-source=plain";

const script = packageFile("test/labs/lxd-lab");
/** QUIT makes a Go program print where it is stuck. `lxc exec` only passes it on, so KILL follows. */
const limit = ["--verbose", "--foreground", "--signal=QUIT", "--kill-after=5", `${patienceMs / 1000}`];

async function run(program: string, args: readonly string[], extra: object = {}): Promise<string> {
  const running = promisify(execFile)(program, args, { env: { ...process.env, ...extra }, maxBuffer: 2 ** 26 });
  // lxc reads a definition from its input, unless that is a terminal.
  running.child.stdin?.end();
  return (await running).stdout.trim();
}

/** `settings` overrides the process's LXD_LAB_* variables. */
export function labWith(settings: Readonly<Record<string, string>>) {
  const command = (name: string): Promise<string> => run(script, [name], settings);
  let environment: Promise<LabEnvironment> | undefined;

  function env(): Promise<LabEnvironment> {
    environment ??= command("env").then((text) => {
      const exports = [...text.matchAll(/^export (\w+)=(.*)$/gm)];
      return Object.fromEntries(exports.map(([, key, value = ""]) => [key, value.replace(/\\(.)/g, "$1")]));
    });
    return environment;
  }

  /** Acts on the lab's LXD as its user would. */
  async function lxc(...args: string[]): Promise<string> {
    const exported = await env();
    return throughRelay(exported.LXD_SOCKET, (socket) =>
      run("timeout", [...limit, exported.LXD_LAB_CLIENT, ...args], {
        ...exported,
        LXD_SOCKET: socket,
        INCUS_SOCKET: socket,
      }),
    );
  }

  return {
    env,
    lxc,
    /** Starts whatever is not running. After a power cut, this is the host's reboot. */
    up: () => command("up"),
    /** Kills the daemon and every container, and keeps the disk. */
    powercut: () => command("powercut"),
    /** Kills the daemon alone. */
    crash: () => command("crash"),
    /** Removes the lab and its network, which ends the use of any `lxd-lab exec` that is under way. */
    down: () => command("down"),
    /** A one-time trust token for the lab's TLS port. */
    async token(client: string, ...flags: string[]): Promise<string> {
      const named = (await env()).LXD_LAB_SERVER === "incus" ? [client] : ["--name", client];
      const output = await lxc("config", "trust", "add", "--quiet", ...named, ...flags);
      return output.split("\n").at(-1) ?? "";
    },
  };
}

export const lab = labWith({});
