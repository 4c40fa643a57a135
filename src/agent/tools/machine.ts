import { GrigriError } from "../../base/errors.ts";
import type { Tools } from "./tool.ts";

export const machineTools: Tools = {
  "juju-reboot": {
    summary: "Reboot the machine once this hook has succeeded.",
    flags: { now: { help: "kill this hook and reboot at once; it runs again after the boot" } },
    async run({ context, flags }) {
      if (context.action) throw new GrigriError("unsupported", "juju-reboot is not supported when running an action");
      context.reboot = flags.has("now") ? "now" : (context.reboot ?? "later");
      if (flags.has("now")) await context.kill();
    },
  },
};
