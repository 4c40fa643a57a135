import { patched } from "../../base/records.ts";
import { refusedAs } from "./context.ts";
import { checkSize, keyValueArgs, readPatch, select } from "./settings.ts";
import type { Tools } from "./tool.ts";

export const leadershipTools: Tools = {
  "is-leader": {
    summary: "Print whether this unit is its application's leader.",
    prints: true,
    run: ({ context }) => context.isLeader(),
  },
  "leader-get": {
    summary: "Print the application's leader settings, or one value.",
    args: { usage: "[KEY|-]", most: 1 },
    prints: true,
    run: ({ context, args }) => select(context.leaderSettings, args[0]),
  },
  "leader-set": {
    summary: "Change the application's leader settings, at once; leader only. An empty value deletes.",
    args: keyValueArgs,
    async run(call) {
      const { context } = call;
      const patch = await readPatch(call);
      checkSize("the leader settings", patched(context.leaderSettings, patch));
      await refusedAs(
        "cannot write leadership settings: cannot write settings: not the leader",
        context.controller.call("leader-set", { run: context.run.id, patch }),
      );
      context.leaderSettings = patched(context.leaderSettings, patch);
    },
  },
};
