/** `node machines.mjs ADDRESS`: a cloud whose instances boot at once, each with an agent that dials that address. */
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import type { Agent } from "../../src/agent/agent.ts";
import { type Dial, dialer } from "../../src/agent/system/dial.ts";
import { openChannel } from "../../src/agent/system/web-socket.ts";
import type { Instance } from "../../src/base/instances.ts";
import type { Channel } from "../../src/base/ports.ts";
import type { AgentSeed } from "../../src/protocol/agent.ts";
import { bootMachine, type Surroundings } from "./agent.ts";
import { cloudSocket, type Requests } from "./wire.ts";

const addresses = process.argv.slice(2);
const machines = new Map<string, { instance: Instance; agent: Agent }>();
const counts = { connected: 0, hooks: 0, routineHooks: 0, cloudWrites: 0, greetings: 0 };
/** Shared, to read the certificate once. Every connection still makes a full handshake. */
let dial: Dial | undefined;

/** An agent counts as connected from its first assignment, which only an accepted hello earns. */
function counted(channel: Channel): Channel {
  let isGreeted = false;
  return {
    ...channel,
    listen: (handlers) =>
      channel.listen({
        message(message) {
          if (!isGreeted && Object.hasOwn(Object(message), "assignment")) {
            isGreeted = true;
            counts.connected++;
            counts.greetings++;
          }
          handlers.message(message);
        },
        closed() {
          if (isGreeted) counts.connected--;
          handlers.closed();
        },
      }),
  };
}

function surroundings(seed: AgentSeed): Surroundings {
  dial ??= dialer(seed, ".");
  const open = dial;
  return {
    connect: async () => counted(await openChannel(await open())),
    ran: ({ hook }) => counts[hook.kind === "update-status" ? "routineHooks" : "hooks"]++,
  };
}

const requests: Requests = {
  list: () => Array.from(machines.values(), ({ instance }) => instance),
  create(mark, given) {
    const number = ++counts.cloudWrites;
    const address = `10.${(number >> 16) & 255}.${(number >> 8) & 255}.${number & 255}`;
    const instance: Instance = { id: `i-${number}`, name: mark.name, mark, state: "running", addresses: [address] };
    const seed: AgentSeed = { ...JSON.parse(given), addresses };
    machines.set(mark.name, { instance, agent: bootMachine(seed, mark.name, address, surroundings(seed)) });
    return instance;
  },
  remove(name) {
    machines.get(name)?.agent.stop();
    machines.delete(name);
    return requests.write();
  },
  write() {
    counts.cloudWrites++;
    return null;
  },
  counts: () => ({ ...counts, instances: machines.size }),
};

const server = createServer(async (request, response) => {
  // A controller that is killed leaves its requests unfinished.
  const body = await text(request).catch(() => undefined);
  const answer = requests[request.url?.slice(1) as keyof Requests] as (...args: unknown[]) => unknown;
  if (body !== undefined) response.end(JSON.stringify(answer(...JSON.parse(body))));
});
// Thousands of connections that close at once can keep this process from reading a request in time.
[server.headersTimeout, server.requestTimeout] = [0, 0];
server.listen(cloudSocket, () => process.send?.("ready"));
process.on("disconnect", () => process.exit(0));
