/** One connection's requests: the login, and then the facades. */
import * as z from "zod";
import { GrigriError, hasCode } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import { jujuVersion } from "../../base/version.ts";
import { quote } from "../../charm/findings.ts";
import { notAccepted } from "../access/identity.ts";
import { parseParams } from "../context.ts";
import type { Controller } from "../controller.ts";
import { JujuError, notImplemented, type WireError, wireError } from "./errors.ts";
import { type Facade, type Request, Visit } from "./facade.ts";
import { facades } from "./facades/index.ts";
import { jujuLimits } from "./limits.ts";
import { struct, text, untag, whole } from "./params.ts";
import { replySize, replyTooLarge } from "./reply-size.ts";
import { address } from "./shapes.ts";
import { Watchers } from "./watchers.ts";

export const frameSchema = struct({
  "request-id": whole,
  type: text,
  version: whole,
  request: text,
  id: text,
  params: z.unknown().optional(),
});
export type Frame = z.output<typeof frameSchema>;

const loginSchema = struct({ "auth-tag": text, credentials: text });

export interface Peer {
  readonly controller: Controller;
  readonly address: string;
  /** The UUID in the path, or empty. */
  readonly model: string;
  bug(error: unknown): void;
  /** Throws if the user may have no more connections. */
  admit(user: string): void;
}

/** Failures are counted with those of every other way in. */
export async function authenticate(peer: Omit<Peer, "bug" | "admit">, tag: string, secret: string): Promise<Visit> {
  if (!/^user-./.test(tag)) throw notAccepted();
  const caller = await peer.controller.authenticateUser(untag("user", tag), secret, peer.address);
  return new Visit(peer.controller, caller, peer.model);
}

export class Session {
  readonly #peer: Peer;
  readonly #watchers = new Watchers();
  /** The requests being served, but for those that wait for a change. */
  readonly #underWay = new Set<Promise<unknown>>();
  #visit: Visit | undefined;
  #isLoggingIn = false;

  constructor(peer: Peer) {
    this.#peer = peer;
  }

  /** Never rejects. */
  async answer(frame: Frame): Promise<object> {
    const reply = this.#serve(frame).then(
      (response) => ({ "request-id": frame["request-id"], response }),
      (error) => {
        const { message, code, info } = this.#describe(error);
        return {
          "request-id": frame["request-id"],
          error: message,
          "error-code": code,
          "error-info": info,
          response: {},
        };
      },
    );
    if (frame.request === "Next") {
      await reply;
      // python-libjuju starts to wait for a removal once it has the call's reply, and would miss an earlier delta.
      if (this.#underWay.size > 0) await Promise.all(this.#underWay).then(() => new Promise(setImmediate));
      return reply;
    }
    this.#underWay.add(reply);
    return reply.finally(() => this.#underWay.delete(reply));
  }

  close(): void {
    this.#watchers.stopAll();
  }

  #describe = (error: unknown): WireError => wireError(error, this.#peer.bug);

  #has({ on }: Facade): boolean {
    return on === "both" || on === (this.#peer.model ? "model" : "controller");
  }

  async #serve({ type, version, request, id, params }: Frame): Promise<object> {
    if (type === "Admin" && request === "Login") return this.#login(params);
    const noMethod = (): Error =>
      notImplemented(`no such request - method ${type}(${version}).${request.slice(0, 100)} is not implemented`);
    if (type === "Admin") throw noMethod();
    if (!this.#visit) throw new GrigriError("unauthorized", "not logged in");
    const facade = own(facades, type);
    if (!facade) throw notImplemented(`unknown object type ${quote(type)}`);
    if (!this.#has(facade)) {
      const kind = this.#peer.model ? "model" : "controller";
      throw new GrigriError("unsupported", `facade "${type}" not supported for ${kind} API connection`);
    }
    if (!facade.versions.includes(version)) throw notImplemented(`unknown version (${version}) of interface "${type}"`);
    const method = own(facade.methods, request);
    if (!method) throw noMethod();
    const each: Request["each"] = async (items, work) => {
      const results: object[] = [];
      let size = 0;
      for (const item of items) {
        const result = await Promise.resolve(item)
          .then(work)
          .catch((error) => ({ error: this.#describe(error) }));
        size += replySize(result);
        if (size > jujuLimits.replyBytes) throw replyTooLarge();
        results.push(result);
      }
      return results;
    };
    const parsed = parseParams(method.params, "the request", params);
    const response = await method.serve(this.#visit, parsed, {
      id,
      watchers: this.#watchers,
      each,
      describe: this.#describe,
    });
    if (replySize(response) > jujuLimits.replyBytes) throw replyTooLarge();
    return response;
  }

  async #login(params: unknown): Promise<object> {
    if (this.#visit || this.#isLoggingIn) throw new GrigriError("conflict", "already logged in");
    const { "auth-tag": tag, credentials } = parseParams(loginSchema, "Login", params);
    this.#isLoggingIn = true;
    try {
      const visit = await authenticate(this.#peer, tag, credentials);
      const result = await this.#welcome(visit);
      this.#peer.admit(visit.caller.user);
      this.#visit = visit;
      return result;
    } finally {
      this.#isLoggingIn = false;
    }
  }

  async #welcome(visit: Visit): Promise<object> {
    const [{ uuid, addresses }, user] = await Promise.all([visit.call("controller", {}), visit.call("show-user", {})]);
    const model = visit.model
      ? await visit.call("show-model", {}).catch((error) => {
          throw hasCode(error, "not-found")
            ? new JujuError("not-found", "model not found", `unknown model: "${visit.model}"`)
            : error;
        })
      : undefined;
    const servers = addresses.map((each) => {
      const [, host = "", port] = /^\[?(.*?)\]?:(\d+)$/.exec(each) ?? [];
      return [{ ...address(host, /^(127\.|::1$)/.test(host) ? "local-machine" : "public"), port: Number(port) }];
    });
    return {
      "server-version": jujuVersion,
      "controller-tag": `controller-${uuid}`,
      ...(model && { "model-tag": `model-${model.uuid}` }),
      servers,
      "user-info": {
        identity: `user-${user.name}`,
        "display-name": user.displayName,
        "controller-access": user.access,
        "model-access": model?.access ?? "",
      },
      facades: Object.entries(facades).flatMap(([name, facade]) =>
        this.#has(facade) ? { name, versions: facade.versions } : [],
      ),
    };
  }
}
