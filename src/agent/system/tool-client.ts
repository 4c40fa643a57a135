/** What hook-tool.pl does, for a machine without Perl. It is some twenty times slower, all of it Node's start. */
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { basename, dirname } from "node:path";
import { describeError } from "../../base/errors.ts";
import { limits } from "../../protocol/wire.ts";
import { frame, onFrames } from "./frames.ts";

/** Resolves to the tool's exit status. */
export function callAgent([tool = "", ...args]: readonly string[]): Promise<number> {
  const { JUJU_AGENT_SOCKET_ADDRESS: path, JUJU_CONTEXT_ID: context = "" } = process.env;
  return new Promise<number>((resolve, reject) => {
    if (!path) throw new Error("JUJU_AGENT_SOCKET_ADDRESS is not set: this tool works only in a hook");
    // The whole path may be too long for a socket address.
    const start = process.cwd();
    process.chdir(dirname(path));
    const socket = connect(`./${basename(path)}`, () => {
      process.chdir(start);
      socket.write(frame("c", [context, basename(tool), ...args].join("\0")));
    });
    socket.on("error", (error) => reject(new Error(`cannot reach the agent: ${error.message}`)));
    socket.on("close", () => reject(new Error("the agent hung up")));
    onFrames(socket, ({ kind, body }) => {
      if (kind === "x") resolve(Number(body.toString()));
      else if (kind === "o") process.stdout.write(body);
      else if (kind === "e") process.stderr.write(body);
      else {
        useFile(kind, body).then(
          (content) => socket.write(frame("+", content)),
          (error) => socket.write(frame("-", describeError(error))),
        );
      }
    });
  }).catch((error) => {
    process.stderr.write(`ERROR ${describeError(error)}\n`);
    return 1;
  });
}

async function useFile(kind: string, body: Buffer): Promise<Buffer> {
  if (kind === "w") {
    await writeFile(body.subarray(0, body.indexOf(0)), body.subarray(body.indexOf(0) + 1));
    return Buffer.alloc(0);
  }
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of kind === "i" ? process.stdin : createReadStream(body)) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > limits.requestBytes) break;
  }
  return Buffer.concat(chunks);
}
