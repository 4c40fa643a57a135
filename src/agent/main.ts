/** The agent's command line: `node agent.mjs [--root DIR]`. Whoever starts it starts it again when it exits. */
import { fileURLToPath } from "node:url";
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { grigriVersion } from "../base/version.ts";
import { forgetFlag } from "./system/settings/record.ts";
import { restoreFlag } from "./system/storage/boot-unit.ts";
import { hookToolFlag } from "./system/tool-folder.ts";
import { runChosenProgram } from "./system/upgrade-record.ts";

const program = [process.execPath, fileURLToPath(import.meta.url)];

async function serve(args: readonly string[]): Promise<void> {
  const [flag, root = "/"] = args;
  if (args.length > 0 && (flag !== "--root" || args.length !== 2)) {
    throw new GrigriError("usage", "usage: node agent.mjs [--root DIR]");
  }
  if (await runChosenProgram(root)) return;
  const { startOnMachine } = await import("./system/start.ts");
  const agent = await startOnMachine(root, program);
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.on(signal, () => {
      agent.stop();
      // By then a running hook has been sent its SIGKILL.
      setImmediate(() => process.exit(0));
    });
  }
}

async function restore(): Promise<void> {
  const { restoreStorage } = await import("./system/start.ts");
  await restoreStorage(program);
}

async function forget(root: string | undefined): Promise<void> {
  const { forgetSettings } = await import("./system/settings/configure.ts");
  if (!root) throw new GrigriError("usage", `usage: node agent.mjs ${forgetFlag} ROOT`);
  await forgetSettings(root);
}

const args = process.argv.slice(2);
if (args[0] === hookToolFlag) {
  const { callAgent } = await import("./system/tool-client.ts");
  process.exitCode = await callAgent(args.slice(1));
} else if (args[0] === "--version") {
  console.log(grigriVersion);
} else {
  await (args[0] === restoreFlag ? restore() : args[0] === forgetFlag ? forget(args[1]) : serve(args)).catch(
    (error) => {
      const hint = error instanceof GrigriError && error.hint ? `${error.hint}\n` : "";
      process.stderr.write(`ERROR ${describeError(error)}\n${hint}`);
      process.exit(hasCode(error, "usage") ? 2 : 1);
    },
  );
}
