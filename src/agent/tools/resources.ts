import { describeError, GrigriError } from "../../base/errors.ts";
import { required, type Tools } from "./tool.ts";

export const resourceTools: Tools = {
  "resource-get": {
    summary: "Download one of the charm's resources, and print its path.",
    args: { usage: "NAME", most: 1 },
    verbatim: true,
    async run({ context, args }) {
      const name = required(args[0], "resource name");
      try {
        return await context.fetchResource(
          await context.controller.call("resource-get", { run: context.run.id, name }),
        );
      } catch (cause) {
        throw new GrigriError("not-found", "could not download resource", { cause, detail: describeError(cause) });
      }
    },
  },
};
