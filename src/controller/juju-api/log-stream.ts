/** `/model/UUID/log`: a first frame that says whether it began, and then a frame for each line. */
import type { IncomingMessage } from "node:http";
import type { WebSocket } from "ws";
import { GrigriError } from "../../base/errors.ts";
import type { LogLevel } from "../../base/log.ts";
import type { StreamParams } from "../../protocol/operations.ts";
import { basicCredentials } from "../api/http.ts";
import { wireError } from "./errors.ts";
import { authenticate, type Peer } from "./session.ts";
import { time } from "./shapes.ts";

function count(query: URLSearchParams, name: string): number {
  const given = query.get(name) ?? "0";
  if (/^\d{1,15}$/.test(given)) return Number(given);
  throw new GrigriError("invalid", `${name} is not a whole number`);
}

/** The operation checks the values. */
function filterOf(query: URLSearchParams): Omit<StreamParams<"debug-log">, "model"> {
  const start = query.get("startTime");
  return {
    backlog: (query.get("replay") !== "true" && count(query, "backlog")) || null,
    follow: query.get("noTail") !== "true",
    level: (query.get("level")?.toUpperCase() || undefined) as LogLevel | undefined,
    since: start ? Date.parse(start) : undefined,
    include: query.getAll("includeEntity"),
    exclude: query.getAll("excludeEntity"),
    includeModules: query.getAll("includeModule"),
    excludeModules: query.getAll("excludeModule"),
    includeLabels: query.getAll("includeLabel"),
    excludeLabels: query.getAll("excludeLabel"),
  };
}

/** Never rejects. */
export async function serveLog(webSocket: WebSocket, request: IncomingMessage, peer: Peer): Promise<void> {
  const closed = new AbortController();
  webSocket.once("close", () => closed.abort());
  const send = (frame: object): Promise<unknown> =>
    new Promise((resolve) => webSocket.send(`${JSON.stringify(frame)}\n`, resolve));
  let hasBegun = false;
  try {
    const { name = "", password = "" } = basicCredentials(request) ?? {};
    const visit = await authenticate(peer, name, password);
    const query = new URLSearchParams(request.url?.split("?")[1]);
    const filter = filterOf(query);
    let left = count(query, "maxLines") || Number.POSITIVE_INFINITY;
    // A stream is refused at its first event, for which this one may wait long. A read of no lines is refused at once.
    for await (const _ of visit.stream("debug-log", { ...filter, backlog: 0, follow: false }, closed.signal)) break;
    peer.admit(visit.caller.user);
    hasBegun = true;
    await send({});
    for await (const entries of visit.stream("debug-log", filter, closed.signal)) {
      const lines = entries.slice(0, left);
      await Promise.all(
        lines.map(({ entity, time: at, level, module, message }) =>
          send({ tag: entity, ts: time(at), sev: level, mod: module, loc: "", msg: message }),
        ),
      );
      left -= lines.length;
      if (left === 0 || closed.signal.aborted) break;
    }
    webSocket.close(1000);
  } catch (thrown) {
    const error = wireError(thrown, peer.bug);
    if (!hasBegun) await send({ error });
    webSocket.close(1008, error.code);
  }
}
