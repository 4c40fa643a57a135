/** The agent's side of the `lxd` errand. */
import { once } from "node:events";
import { connect } from "node:net";
import { availableParallelism, freemem, machine, totalmem } from "node:os";
import { join } from "node:path";
import { describeError, GrigriError } from "../../../base/errors.ts";
import { readIfPresent } from "../../../host/files.ts";
import {
  type HostFigures,
  type LxdErrand,
  pack,
  type RelayedReply,
  type Resolver,
  unpack,
} from "../../../host/lxd-errand.ts";
import { exchangeOn } from "../../../host/lxd-exchange.ts";
import type { Note } from "../../ports.ts";
import { systemPath } from "../commands.ts";
import type { Layout } from "../layout.ts";
import { chooseLxd, findLxd } from "./home.ts";
import { installLxd } from "./install.ts";

const connectMs = 10_000;

/** It outlives the connection that asked for it, and every container that is waiting shares it. */
let installation: Promise<void> | undefined;

export async function serveLxd(layout: Layout, request: unknown, note: Note): Promise<unknown> {
  const errand = request as LxdErrand;
  if (errand.do === "relay") return relay(layout, errand);
  if (errand.do === "measure") return measure();
  if (errand.do === "provide") return provide(layout, errand.snapChannel, note).then(() => resolver(layout));
  throw new GrigriError("unsupported", "this agent does not know that request for LXD");
}

async function provide(layout: Layout, snapChannel: string, note: Note): Promise<void> {
  if (!installation && chooseLxd(layout)) return;
  if (!layout.isWholeMachine) {
    throw new GrigriError("unsupported", "this machine is only a folder, and cannot hold containers", {
      hint: "place the unit on a machine, or use another cloud",
    });
  }
  installation ??= installLxd({ layout, path: systemPath, snapChannel, note })
    .catch((error) => {
      note("ERROR", describeError(error));
      throw error;
    })
    .finally(() => {
      installation = undefined;
    });
  await installation;
}

async function relay(layout: Layout, errand: LxdErrand & { do: "relay" }): Promise<RelayedReply | null> {
  const lxd = findLxd(layout);
  if (!lxd) return null;
  const body = await unpack(errand.body);
  const socket = connect(lxd.socket);
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(connectMs) });
  } catch (cause) {
    socket.destroy();
    throw new GrigriError("unreachable", "the host's LXD is installed, but does not answer", {
      detail: describeError(cause),
      hint: `run "${lxd.start}" on the host`,
    });
  }
  const reply = await exchangeOn(socket, "the host's LXD", { ...errand, body: body.length > 0 ? body : undefined });
  return { ...reply, body: await pack(reply.body) };
}

function resolver({ root }: Layout): Resolver {
  // Under systemd-resolved, the usual file names only its stub on loopback.
  const read = (file: string): string | undefined => readIfPresent(join(root, file));
  const text = read("run/systemd/resolve/resolv.conf") ?? read("etc/resolv.conf") ?? "";
  const values = (key: string): string[] =>
    [...text.matchAll(new RegExp(`^${key}[ \\t]+([^#;\\n]+)`, "gm"))].flatMap(([, all = ""]) =>
      all.trim().split(/\s+/),
    );
  return {
    nameservers: values("nameserver").filter((address) => !/^(127\.|::1$|fe80:)/.test(address)),
    domains: values("search").filter((domain) => domain !== "."),
  };
}

/** Needs no LXD, since the first container is admitted before there is one. */
function measure(): HostFigures {
  // In a container, this file shows the container's share, where the system call shows its host's.
  const meminfo = readIfPresent("/proc/meminfo") ?? "";
  const mebibytes = (field: string, otherwise: number): number =>
    Math.floor(Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(meminfo)?.[1] ?? otherwise / 1024) / 1024);
  return {
    architecture: machine(),
    cores: availableParallelism(),
    memory: mebibytes("MemTotal", totalmem()),
    freeMemory: mebibytes("MemAvailable", freemem()),
  };
}
