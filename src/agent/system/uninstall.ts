/** Takes grigri off a host that a user added, with the script that the user could run. */
import { existsSync } from "node:fs";
import { describeError, GrigriError } from "../../base/errors.ts";
import { claimFolder, removalScript } from "../../host/ssh-host-paths.ts";
import { command } from "./commands.ts";
import type { Layout } from "./layout.ts";

export async function uninstall(layout: Layout): Promise<void> {
  // A machine that is only a folder would find its host's mark.
  if (!layout.isWholeMachine || !existsSync(claimFolder))
    throw new GrigriError("not-ours", "this machine does not carry the mark of an added host, and was left alone");
  await command(removalScript, "--from-agent").catch((cause: Error & { stderr?: string }) => {
    throw new GrigriError("cloud-failed", "cannot take grigri off the host", {
      cause,
      detail: cause.stderr?.trim() || describeError(cause),
      hint: "put that right on the host",
    });
  });
}
