import { errnoOf } from "../host/files.ts";
import { run } from "./run.ts";
import { tell } from "./terminal.ts";

process.stdout.on("error", (error) => {
  // The reader has all that it wants, as with `| head`.
  if (errnoOf(error) === "EPIPE") process.exit(0);
  tell(`ERROR cannot write the output: ${error.message}`);
  process.exit(1);
});
// A teardown carries on even if nobody is reading its progress.
process.stderr.on("error", () => {});

// The bundle is CommonJS, which cannot await at the top level.
void run(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
  // A request to a cloud that was given up on must not hold the process for the rest of its own time-out.
  if (code !== 0) setTimeout(() => process.exit(), 250).unref();
});
