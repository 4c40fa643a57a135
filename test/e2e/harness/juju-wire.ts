/** Juju's wire API, as `@canonical/jujulib` speaks it and frame by frame. */
import { once } from "node:events";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import { type Connection, connectAndLogin } from "@canonical/jujulib";
import AllWatcher from "@canonical/jujulib/dist/api/facades/all-watcher/index.js";
import Client from "@canonical/jujulib/dist/api/facades/client/index.js";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { own } from "../../../src/base/records.ts";
import { ClientFiles } from "../../../src/client/files.ts";
import { facades } from "../../../src/controller/juju-api/facades/index.ts";
import { serverName } from "../../../src/protocol/wire.ts";
import type { Sandbox } from "./sandbox.ts";
import { controllerName } from "./suite.ts";

export type Account = Readonly<{ username: string; password: string }>;
export type Reply = Readonly<{ response: object; error?: string; "error-code"?: string }>;

export class Frames {
  readonly socket: WebSocket;
  readonly closed: Promise<number>;
  readonly #awaited = new Map<number, (reply: Reply) => void>();
  #count = 0;

  constructor(socket: WebSocket) {
    this.socket = socket;
    this.closed = new Promise((resolve) => socket.once("close", resolve));
    socket.on("message", (data) => {
      const reply = JSON.parse(data.toString());
      this.#awaited.get(reply["request-id"])?.(reply);
    });
  }

  /** `name` is as in `Client.FullStatus`. The version is the newest that the controller has. */
  ask(name: string, params?: unknown, more: object = {}): Promise<Reply> {
    const [type = "", request] = name.split(".");
    const version = own(facades, type)?.versions.at(-1) ?? 3;
    this.socket.send(JSON.stringify({ "request-id": ++this.#count, type, version, request, params, ...more }));
    return new Promise((resolve) => this.#awaited.set(this.#count, resolve));
  }

  login({ username, password }: Account): Promise<Reply> {
    return this.ask("Admin.Login", { "auth-tag": `user-${username}`, credentials: password });
  }

  /** Rejects if the request, or any entry of it, fails. */
  async call(name: string, params?: unknown, more?: object): Promise<object> {
    const { error, response } = await this.ask(name, params, more);
    if (error || JSON.stringify(response).includes('"error":{')) throw new Error(error ?? JSON.stringify(response));
    return response;
  }
}

export class JujuWire {
  readonly admin: Account;
  readonly #address: string;
  readonly #trust: { ca: string; servername: string };

  constructor({ data }: Sandbox) {
    const record = new ClientFiles(data).controller(controllerName);
    if (!record) throw new Error("there is no controller");
    this.admin = { username: record.user, password: record.password };
    this.#address = record.addresses[0] ?? "";
    this.#trust = { ca: record.caCert, servername: serverName };
  }

  socket(path: string, headers: Record<string, string> = {}): WebSocket {
    const socket = new WebSocket(`wss://${this.#address}${path}`, { ...this.#trust, headers });
    onTestFinished(() => socket.terminate());
    return socket.on("error", () => {});
  }

  async open(model?: string): Promise<Frames> {
    const socket = this.socket(model ? `/model/${model}/api` : "/api");
    await once(socket, "open");
    return new Frames(socket);
  }

  async loggedIn(model?: string, account = this.admin): Promise<Frames> {
    const frames = await this.open(model);
    const { error } = await frames.login(account);
    if (error) throw new Error(error);
    return frames;
  }

  async jujulib(model: string, account = this.admin): Promise<Connection | undefined> {
    const trust = this.#trust;
    class Trusting extends WebSocket {
      constructor(url: string) {
        super(url, trust);
        onTestFinished(() => this.terminate());
      }
    }
    const options = { wsclass: Trusting as never, facades: [Client, AllWatcher], closeCallback() {} };
    return (await connectAndLogin(`wss://${this.#address}/model/${model}/api`, options, account)).conn;
  }

  async upload(method: string, path: string, body: Buffer, headers: Record<string, string>): Promise<object> {
    const sent = request(`https://${this.#address}${path}`, { ...this.#trust, method, headers, agent: false }).end(
      body,
    );
    const [response] = await once(sent, "response");
    return { status: response.statusCode, ...JSON.parse(await text(response)) };
  }
}

export function basic({ username, password }: Account): Record<string, string> {
  return { authorization: `Basic ${btoa(`user-${username}:${password}`)}` };
}
