/** Charms and resources, which Juju's clients send over plain HTTPS. */
import { createHash } from "node:crypto";
import { unescape as decode } from "node:querystring";
import { GrigriError } from "../../base/errors.ts";
import { maxArchiveBytes } from "../../host/charm-archive.ts";
import { limits } from "../../protocol/wire.ts";
import type { Backend } from "../api/backend.ts";
import { basicCredentials, type Exchange, readBody } from "../api/http.ts";
import { vouchFor } from "../api/strangers.ts";
import type { Visit } from "./facade.ts";
import { uploadPath } from "./paths.ts";
import { findPending } from "./pending-resources.ts";
import { authenticate } from "./session.ts";

/** The caller is known, and may change the model, before any of the body is read. */
export async function handleJujuUpload(backend: Backend, exchange: Exchange): Promise<void> {
  const { request, response } = exchange;
  const { url = "", method, headers, socket } = request;
  const [, model = "", application, resource = ""] = uploadPath.exec(url) ?? [];
  // A browser would add a password that it remembers.
  if (headers.origin !== undefined) throw new GrigriError("forbidden", "a web page may not upload to this controller");
  if (method !== (application ? "PUT" : "POST")) throw new GrigriError("unsupported", `${method} not supported here`);
  const { controller } = await backend.serving();
  const { name = "", password = "" } = basicCredentials(request) ?? {};
  const visit = await authenticate({ controller, model, address: socket.remoteAddress ?? "socket" }, name, password);
  vouchFor(socket);
  controller.permit(visit.caller, "upload-to-model", model);
  const result = application
    ? await receiveResource(backend, exchange, visit, decode(application), decode(resource))
    : await receiveCharm(backend, exchange, visit);
  const body = JSON.stringify(result);
  response.writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(body) }).end(body);
}

async function receiveCharm({ charms }: Backend, exchange: Exchange, visit: Visit): Promise<object> {
  const charm = await charms.store(null, readBody(exchange, maxArchiveBytes));
  return { "charm-url": (await visit.call("add-charm", { charm })).url };
}

async function receiveResource(
  { resources }: Backend,
  exchange: Exchange,
  visit: Visit,
  application: string,
  name: string,
): Promise<object> {
  const { url = "", headers } = exchange.request;
  const id = new URLSearchParams(url.split("?")[1]).get("pendingid");
  const pending = id ? findPending(visit, id, name) : undefined;
  let [size, fingerprint] = [0, ""];
  async function* checked(): AsyncIterable<Buffer> {
    const hash = createHash("sha384");
    for await (const chunk of readBody(exchange, limits.resourceBytes)) {
      hash.update(chunk);
      size += chunk.length;
      yield chunk;
    }
    fingerprint = hash.digest("hex");
    if ((headers["content-sha384"] ?? fingerprint) !== fingerprint)
      throw new GrigriError("invalid", `resource "${name}" does not have the SHA-384 that was given for it`);
  }
  const sha256 = await resources.store(null, checked());
  const file = { sha256, fingerprint, size, revision: null };
  if (pending) pending.file = file;
  else await visit.call("attach-resource", { application, resources: { [name]: file } });
  return { resource: { id: `${application}/${name}`, application, name, origin: "upload", size } };
}
