/** For tests: a TLS server on loopback with a controller's certificate, which answers as it is told to. */
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo, Server, Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createCertificates, localNames } from "../host/certificates.ts";
import { serverName } from "../protocol/wire.ts";
import type { ControllerRecord } from "./state.ts";

export interface Received {
  readonly method: string;
  /** The last part of the path: an operation, or a charm's hash. */
  readonly name: string;
  readonly body: string;
  readonly authorization: string;
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "grigri-client-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Returns its address. The server and its connections end with the test. */
export async function listen(server: Server): Promise<string> {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function standIn(
  answer: (request: Received, response: ServerResponse) => void,
  certifiedAs = serverName,
): Promise<{ record: ControllerRecord; received: Received[]; server: Server }> {
  const path = join(temporaryFolder(), "certificates.json");
  const certificates = await createCertificates(path, "test", localNames(certifiedAs), Date.now());
  const received: Received[] = [];
  const server = createServer(certificates.server, async (request, response) => {
    const { method = "", url = "", headers } = request;
    const name = url.slice(url.lastIndexOf("/") + 1);
    const entry = { method, name, body: await text(request), authorization: headers.authorization ?? "" };
    received.push(entry);
    answer(entry, response);
  });
  const place = { addresses: [await listen(server)], cloud: "local", region: "localhost", type: "local" };
  const record = { uuid: "0-1", caCert: certificates.authority.cert, user: "admin", password: "s3cret", ...place };
  return { record, received, server };
}

export function eventLines(...events: unknown[]): string {
  return events.map((event) => `${JSON.stringify({ event })}\n`).join("");
}
