/** A router in a namespace of its own, with a cable to the lab's network and one to each guest. */
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { subnetOf } from "../../../src/agent/system/facts.ts";
import { systemPath } from "../../../src/clouds/local/host.ts";
import { type Cable, familyOf, type Guest, type Port, withoutPrefix } from "./guest.ts";
import routerScript from "./router.sh";
import { portFilter, translation } from "./rulesets.ts";

/** The two ends of the uplink, in ranges that are set aside for documentation. */
const lab = { 4: "192.0.2.1", 6: "2001:db8::1" };
const router = { 4: "192.0.2.2", 6: "2001:db8::2" };
const linkLocal = "fe80::1";

export async function run(program: string, args: readonly string[], input?: string): Promise<string> {
  const running = promisify(execFile)(program, args, { env: { PATH: systemPath } });
  // A program that fails early says why itself.
  running.child.stdin?.on("error", () => undefined).end(input);
  return (await running).stdout.trim();
}

const networkOf = (pid: number | undefined): string => `/proc/${pid}/ns/net`;
const ip = (namespace: string, commands: readonly string[]): Promise<string> =>
  run("nsenter", [`--net=${namespace}`, "ip", "-batch", "-"], `${commands.join("\n")}\n`);
/** nft wants a real file or a pipe, and Node gives a child a socket. */
const nft = (namespace: string, ruleset: string): Promise<string> =>
  run("nsenter", [`--net=${namespace}`, "sh", "-c", "cat | nft --file -"], ruleset);
const assign = (address: string, device: string): string =>
  `address add ${address} dev ${device}${familyOf(address) === 6 ? " nodad" : ""}`;

export class Router {
  readonly #holder: ChildProcess;
  readonly #ended: Promise<unknown>;
  #cables = 0;
  #translation = "";

  /** `outside` is the lab's network namespace, which gets a route to each of `ranges`. */
  static async start(folder: string, outside: string, ranges: readonly string[]): Promise<Router> {
    if (!outside.startsWith("/run/netns/")) {
      throw new Error(`${outside} is not a lab's network namespace`);
    }
    const holder = spawn("unshare", ["--net", "sh", "-c", routerScript, "router", folder], {
      env: { PATH: systemPath },
      stdio: ["pipe", "pipe", "ignore"],
      detached: true,
    });
    const self = new Router(holder);
    const [greeting] = await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]);
    if (`${greeting}` !== "ready\n") throw new Error("cannot make the router's network namespace");
    try {
      await ip(outside, [
        `link add guests type veth peer name uplink netns ${holder.pid}`,
        ...[assign(`${lab[4]}/30`, "guests"), assign(`${lab[6]}/64`, "guests"), "link set guests up"],
        ...ranges.map((range) => `route add ${range} via ${router[familyOf(range)]}`),
      ]);
      await ip(networkOf(holder.pid), [
        ...[assign(`${router[4]}/30`, "uplink"), assign(`${router[6]}/64`, "uplink"), "link set uplink up"],
        ...[`route add 0.0.0.0/0 via ${lab[4]}`, `route add ::/0 via ${lab[6]}`],
      ]);
    } catch (error) {
      await self.close();
      throw error;
    }
    return self;
  }

  private constructor(holder: ChildProcess) {
    this.#holder = holder;
    this.#ended = once(holder, "exit");
  }

  /** Neighbours too are reached through the router. The cable goes when the guest's namespace does. */
  async plugIn(pid: number, { mac, addresses, bridge }: Cable, index: number): Promise<void> {
    const cable = `guest${this.#cables++}`;
    const port = `eth${index}`;
    const device = bridge ?? port;
    await ip(networkOf(this.#holder.pid), [
      `link add ${cable} type veth peer name ${port} address ${mac} netns ${pid}`,
      ...[assign(`${router[4]}/32`, cable), assign(`${linkLocal}/64`, cable), `link set ${cable} up`],
      ...addresses.map((address) => `route replace ${withoutPrefix(address)} dev ${cable}`),
    ]);
    const bridging = [`link add ${bridge} address ${mac} up type bridge`, `link set ${port} master ${bridge}`];
    const ranges = index === 0 ? ["0.0.0.0/0", "::/0"] : addresses.map(subnetOf);
    await ip(networkOf(pid), [
      ...["link set lo up", `link set ${port} up`, ...(bridge ? bridging : [])],
      ...addresses.map((address) => `${assign(address, device)} noprefixroute`),
      ...ranges.map((range) =>
        familyOf(range) === 4
          ? `route add ${range} via ${router[4]} dev ${device} onlink`
          : `route add ${range} via ${linkLocal} dev ${device}`,
      ),
    ]);
  }

  async filter(pid: number, { rules }: Port): Promise<void> {
    await nft(networkOf(pid), portFilter(rules));
  }

  async translate(guests: readonly Guest[]): Promise<void> {
    const ruleset = translation(guests, router[4]);
    if (ruleset !== this.#translation) await nft(networkOf(this.#holder.pid), ruleset);
    this.#translation = ruleset;
  }

  /** Takes every guest and disk with it. */
  async close(): Promise<void> {
    this.#holder.stdin?.end();
    await this.#ended;
  }
}
