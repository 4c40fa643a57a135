/** Records what a server answers to each errand, and then runs errands again with one of those replies spoiled. */
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { GrigriError } from "../../src/base/errors.ts";
import type { Chance } from "../sim/scheduler.ts";
import { pick, spoilText, spoilValue, toJson } from "./mutate.ts";
import { type Round, signOfBug } from "./round.ts";

export type Asked = Readonly<{ method: string; path: string; headers?: IncomingHttpHeaders; body?: unknown }>;
export type Answer = Readonly<{ status: number; body: string; headers?: Record<string, string>; encoding?: "latin1" }>;
export type Server = (asked: Asked) => Answer | Promise<Answer>;

export interface Scene {
  readonly sound: Server;
  /**
   * Each opens a client of its own. They are recorded in this order.
   * One whose name begins with "list" finds something of ours: a malformed reply may fail it, but never shorten it.
   */
  readonly errands: Record<string, () => Promise<unknown>>;
}

/** Here null is sound, and says that there is no mark, no owner or no further page. */
const mayBeNull = /^(description|config|owner|parent|next|\w+_links)$/;
const kindOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "list" : typeof value);

/** Gives one place a value of another kind, so that the reply is malformed and not merely another reply. */
function retype(chance: Chance, sound: unknown, key = ""): unknown {
  const entries = typeof sound === "object" && sound !== null ? Object.entries(sound) : [];
  if (entries.length === 0 || chance.happens(0.15)) {
    const others = [7, "x", true, [7], { x: 7 }, ...(mayBeNull.test(key) ? [] : [null])];
    return pick(
      chance,
      others.filter((each) => kindOf(each) !== kindOf(sound)),
    );
  }
  const [inner, value] = pick(chance, entries);
  return Object.assign(structuredClone(sound), { [inner]: retype(chance, value, inner) });
}

function spoil(chance: Chance, { status, body }: Answer, isMalformed: boolean): Answer {
  const value = /^[[{]/.test(body) ? JSON.parse(body) : undefined;
  if (isMalformed) {
    const cut = body.slice(0, chance.between(0, body.length - 1));
    return { status, body: value && chance.happens(0.9) ? toJson(retype(chance, value)) : cut };
  }
  return {
    status: chance.happens(0.1) ? pick(chance, [200, 202, 301, 400, 401, 403, 404, 409, 500]) : status,
    body: value && chance.happens(0.85) ? toJson(spoilValue(chance, value, 50)) : spoilText(chance, body),
  };
}

/** A client goes where a catalog or a listing sends it, and must be sent nowhere but to our own server. */
function leadsAway(body: string, origin: string): boolean {
  const pending = [];
  try {
    pending.push(JSON.parse(body));
  } catch {
    return false;
  }
  for (const each of pending) {
    if (typeof each?.url === "string" && URL.canParse(each.url) && new URL(each.url).origin !== origin) return true;
    if (typeof each === "object") for (const inner of Object.values(each ?? {})) pending.push(inner);
  }
  return false;
}

/** `open` is given the server both at an address on loopback, and as a function. */
export async function replay(round: Round, open: (origin: string, ask: Server) => Promise<Scene> | Scene) {
  const { chance, inputs, attempt } = round;
  let answer: (call: string, asked: Asked) => Answer | Promise<Answer>;
  const ask: Server = (asked) => answer(`${asked.method} ${asked.path}`, asked);
  const server = createServer({ maxHeaderSize: 2 ** 24 }, async (request, response) => {
    const sent = await text(request).catch(() => "");
    const { method = "", url: path = "" } = request;
    const { status, headers, body, encoding } = await ask({ method, path, headers: request.headers, body: sent });
    response.writeHead(status, headers).end(Buffer.from(body, encoding));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { sound, errands } = await open(origin, ask);

  const tapes = [];
  for (const [name, run] of Object.entries(errands)) {
    const tape = new Map<string, Answer[]>();
    answer = async (call, asked) => {
      const reply = await sound(asked);
      tape.set(call, [...(tape.get(call) ?? []), reply]);
      return reply;
    };
    const result = await run();
    const least = name.startsWith("list") ? result.length : undefined;
    if (least === 0) throw new Error(`"${name}" finds nothing even in sound replies`);
    tapes.push({ name, run, tape, least });
  }

  for (let done = 0; done < inputs; ) {
    const { name, run, tape, least } = pick(chance, tapes);
    // Sorted, since calls that are sent together arrive in any order.
    const victim = pick(chance, [...tape.keys()].sort());
    const turn = chance.between(0, tape.get(victim).length - 1);
    const original = tape.get(victim)[turn];
    const isMalformed = chance.happens(least ? 0.7 : 0.2);
    const spoilt = { ...original, ...spoil(chance, original, isMalformed) };
    if (leadsAway(spoilt.body, origin)) continue;
    done++;
    const turns = new Map<string, number>();
    answer = (call) => {
      const now = turns.get(call) ?? 0;
      turns.set(call, now + 1);
      // A list must end however often it is sent the same page. A change may rightly wait for a state to pass.
      if (call === victim && (least ? now >= turn : now === turn)) return spoilt;
      return tape.get(call)?.[now] ?? tape.get(call)?.at(-1) ?? { status: 400, body: "not recorded" };
    };
    await attempt(`${name}: ${victim}: ${spoilt.status} ${spoilt.body}`, async () => {
      const result = await run().catch((error) => (error instanceof GrigriError ? error : Promise.reject(error)));
      const told = `${JSON.stringify(result)}`;
      if (signOfBug.test(told)) throw new Error(told, { cause: result?.cause });
      if (result instanceof GrigriError) throw result;
      if (isMalformed && least && result.length < least) throw new Error(`it took ours for gone, and gave ${told}`);
    });
  }
  server.close().closeAllConnections();
}
