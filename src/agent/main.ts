/** The agent's command line: `node agent.mjs [--root DIR]`. Whoever starts it starts it again when it exits. */
import { fileURLToPath } from "node:url";
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { hookToolFlag } from "./system/tool-folder.ts";

async function serve(args: readonly string[]): Promise<void> {
  const [flag, root = "/"] = args;
  if (args.length > 0 && (flag !== "--root" || args.length !== 2)) {
    throw new GrigriError("usage", "usage: node agent.mjs [--root DIR]");
  }
  const { startOnMachine } = await import("./system/start.ts");
  const agent = await startOnMachine(root, [process.execPath, fileURLToPath(import.meta.url)]);
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.on(signal, () => {
      agent.stop();
      // By then a running hook has been sent its SIGKILL.
      setImmediate(() => process.exit(0));
    });
  }
}

const args = process.argv.slice(2);
if (args[0] === hookToolFlag) {
  const { callAgent } = await import("./system/tool-client.ts");
  process.exitCode = await callAgent(args.slice(1));
} else {
  await serve(args).catch((error) => {
    const hint = error instanceof GrigriError && error.hint ? `${error.hint}\n` : "";
    process.stderr.write(`ERROR ${describeError(error)}\n${hint}`);
    process.exit(hasCode(error, "usage") ? 2 : 1);
  });
}
