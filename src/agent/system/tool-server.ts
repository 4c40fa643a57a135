/** Answers hook tools on a unix socket. */
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import type { Duplex } from "node:stream";
import { GrigriError } from "../../base/errors.ts";
import type { Cancel } from "../../base/ports.ts";
import { limits } from "../../protocol/wire.ts";
import { type ExecCall, type ExecResult, execNames } from "../juju-exec.ts";
import type { HookHost, ToolIo } from "../ports.ts";
import { staleContext } from "../tools/index.ts";
import { type Frame, frame, onFrames } from "./frames.ts";
import { socketPath } from "./layout.ts";

export interface ToolServer {
  /** Until it is cancelled, calls that carry the host's context id go to it. Any other call is refused. */
  serve(host: HookHost): Cancel;
}

type Exec = (call: ExecCall) => Promise<ExecResult>;

/** Linux lets no command have as many. */
const mostWords = 2 ** 20;
const hungUp: Frame = { kind: "-", body: Buffer.from("the tool has hung up") };

export async function listenForTools(path: string, exec: Exec): Promise<ToolServer> {
  const hosts = new Map<string, HookHost>();
  rmSync(path, { force: true });
  const server = createServer((socket) => converse(socket, hosts, exec));
  await once(server.listen(socketPath(path)), "listening");
  return {
    serve(host) {
      hosts.set(host.context, host);
      return () => hosts.delete(host.context);
    },
  };
}

export function converse(socket: Duplex, hosts: ReadonlyMap<string, HookHost>, exec: Exec): void {
  const gone = new AbortController();
  const awaited: ((frame: Frame) => void)[] = [takeCall];
  socket.on("close", () => {
    gone.abort();
    for (const hear of awaited.splice(0)) hear(hungUp);
  });
  // A tool that was killed has nobody to tell.
  socket.on("error", () => {});
  onFrames(socket, (received) => (awaited.shift() ?? (() => socket.destroy()))(received));

  function takeCall({ kind, body }: Frame): void {
    const words = body.toString().split("\0", mostWords + 1);
    if (kind === "c" && words.length <= mostWords) void answer(words);
    else socket.destroy();
  }

  // The tool opens its own files, since only it has its working directory, its user and its /dev/fd.
  async function ask(kind: string, text: string, action: string, encoding?: "base64"): Promise<string> {
    const reply = await new Promise<Frame>((resolve) => {
      if (socket.destroyed) return resolve(hungUp);
      awaited.push(resolve);
      socket.write(frame(kind, text));
    });
    if (reply.kind !== "+") throw new GrigriError("invalid", `cannot ${action}: ${reply.body}`);
    if (reply.body.length > limits.requestBytes) {
      throw new GrigriError("too-large", `cannot ${action}: it is larger than ${limits.requestBytes / 2 ** 20} MiB`);
    }
    return reply.body.toString(encoding);
  }

  async function answer([context = "", name = "", ...args]: string[]): Promise<void> {
    const io: ToolIo = {
      readStdin: () => ask("i", "", "read standard input"),
      readFile: (file, encoding) => ask("r", file, `read ${file}`, encoding),
      writeFile: async (file, text) => void (await ask("w", `${file}\0${text}`, `write ${file}`)),
    };
    const { code, stdout, stderr } = execNames.includes(name)
      ? await exec({ name, argv: args, context, gone: gone.signal })
      : ((await hosts.get(context)?.tool(name, args, io)) ?? staleContext);
    socket.end(Buffer.concat([frame("o", stdout), frame("e", stderr), frame("x", `${code}`)]));
  }
}
