/** Files and commands inside an instance. The caller has checked its mark. */
import { posix } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import { machineTag } from "../../base/names.ts";
import type { Strings } from "../../base/records.ts";
import { mostFileBytes } from "../files.ts";
import { type Api, type Call, Rejection, unless } from "./api.ts";
import { pathOf } from "./instances.ts";

const tailBytes = 16_384;
const mostLinks = 8;
const slowCallMs = 600_000;

export class Guest {
  readonly #api: Api;
  readonly #name: string;

  constructor(api: Api, name: string) {
    this.#api = api;
    this.#name = name;
  }

  async readFile(path: string): Promise<string | undefined> {
    let current = path;
    for (let links = 0; links <= mostLinks; links++) {
      const reply = await this.#api
        .download({ ...this.#file("read", current), mostBytes: mostFileBytes })
        .catch(unlessAbsent);
      if (!reply) return undefined;
      const type = reply.headers["x-lxd-type"] ?? reply.headers["x-incus-type"];
      if (type === "file") return reply.body.toString();
      if (type !== "symlink") break;
      // LXD sends a link's target. That is a path in the instance too.
      current = posix.resolve("/", posix.dirname(current), reply.body.toString());
    }
    throw new GrigriError("invalid", `cannot read ${path} on ${this.#name}: it is not a file`);
  }

  async writeFile(path: string, content: Uint8Array, mode: number): Promise<void> {
    const call = this.#file("write", path);
    // LXD would write in place: that keeps the old mode, follows a link, and fails on a program that is running.
    await this.#api.change({ ...call, method: "DELETE" }).catch(unlessAbsent);
    const fields = Object.entries({ type: "file", uid: "0", gid: "0", mode: `0${mode.toString(8)}` });
    const headers = Object.fromEntries(
      ["LXD", "Incus"].flatMap((maker) => fields.map(([key, value]) => [`X-${maker}-${key}`, value])),
    );
    await this.#api.change({ ...call, method: "POST", headers, body: content, timeoutMs: slowCallMs });
  }

  async exec(command: readonly string[]): Promise<{ code: number; output: string }> {
    // The arguments may hold a secret.
    const doing = `run ${command[0]} on ${this.#name}`;
    const body = { command, "record-output": true };
    const operation = await this.#api.attempt({
      doing,
      method: "POST",
      path: `${pathOf(this.#name)}/exec`,
      body,
      timeoutMs: slowCallMs,
    });
    const { return: code, output: logs } = operation?.metadata ?? {};
    let output = "";
    for (const url of Object.values(logs ?? {})) {
      const call = { doing, path: url.replace(/\?.*/, "") };
      output += await this.#tail(call);
      // They are files on the host, which LXD keeps for days.
      await this.#api.change({ ...call, method: "DELETE" }).catch(unless(403, 404));
    }
    // A command that cannot be run fails the operation, and still has a code.
    if (code !== undefined && code >= 0) return { code, output: (output || (operation?.err ?? "")).slice(-tailBytes) };
    throw new GrigriError("cloud-failed", `cannot ${doing}`, { detail: operation?.err });
  }

  /** The log of the furthest stage that the boot reached. */
  async bootLog(machine: string): Promise<string> {
    for (const source of Object.values(this.#bootLogs(machine))) {
      const text = await this.#log(source);
      if (text) return text;
    }
    return "";
  }

  /** The end of each log that has anything in it. One that cannot be read costs none of the others. */
  async evidence(machine: string): Promise<Strings> {
    const sources = {
      ...this.#bootLogs(machine),
      // These say why a container, or a virtual machine, would not start.
      "LXC log": { doing: `read the LXC log of ${this.#name}`, path: `${pathOf(this.#name)}/logs/lxc.log` },
      "QEMU log": { doing: `read the QEMU log of ${this.#name}`, path: `${pathOf(this.#name)}/logs/qemu.log` },
    };
    const logs = await Promise.all(
      Object.entries(sources).map(async ([title, call]) => [title, await this.#log(call).catch(describeError)]),
    );
    return Object.fromEntries(logs.filter(([, text]) => text).reverse());
  }

  /** The latest stage first. */
  #bootLogs(machine: string): Record<string, Call> {
    return {
      "Agent log": this.#file("read", `/var/log/juju/${machineTag(machine)}.log`),
      "cloud-init output": this.#file("read", "/var/log/cloud-init-output.log"),
      "Console log": { doing: `read the console of ${this.#name}`, path: `${pathOf(this.#name)}/console` },
    };
  }

  async #log(source: Call): Promise<string> {
    // A VM's files are out of reach until its guest agent runs, and an instance that never started has no console.
    const text = await this.#tail(source).catch(unless(400, 500, 503));
    // cloud-init can quote the user data that it refuses, in which the boot script is base64.
    return text?.trim() ? text.replace(/[A-Za-z0-9+/]{120,}={0,2}/g, "[removed]") : "";
  }

  #file(verb: string, path: string): Call {
    return { doing: `${verb} ${path} on ${this.#name}`, path: `${pathOf(this.#name)}/files`, query: { path } };
  }

  async #tail(call: Call): Promise<string> {
    const headers = { range: `bytes=-${tailBytes}` };
    const reply = await this.#api.download({ ...call, headers }).catch(unlessAbsent);
    return reply?.body.subarray(-tailBytes).toString() ?? "";
  }
}

function unlessAbsent(error: unknown): undefined {
  if (error instanceof Rejection && /not a directory/.test(error.detail ?? "")) return undefined;
  return unless(404)(error);
}
