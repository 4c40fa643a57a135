/** Answers hook tools on a unix socket. */
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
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

function converse(socket: Socket, hosts: ReadonlyMap<string, HookHost>, exec: Exec): void {
  const gone = new AbortController();
  socket.on("close", () => gone.abort());
  let expected: (frame: Frame) => void = ({ body }) => {
    expected = () => socket.destroy();
    void answer(body.toString().split("\0"));
  };
  // A tool that was killed has nobody to tell.
  socket.on("error", () => {});
  onFrames(socket, (received) => expected(received));

  // The tool opens its own files, since only it has its working directory, its user and its /dev/fd.
  async function ask(kind: string, text: string, action: string, encoding?: "base64"): Promise<string> {
    socket.write(frame(kind, text));
    const reply = await new Promise<Frame>((resolve) => {
      expected = resolve;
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
