import { describeError, GrigriError, hasCode } from "../../base/errors.ts";
import type { ResourceFile } from "../../protocol/resources.ts";
import type { HookContext } from "./context.ts";
import { required, type Tools } from "./tool.ts";

/** The controller deletes a file as soon as it is replaced, which may be between its answer and the download. */
async function fetchLatest(context: HookContext, name: string): Promise<string> {
  const ask = (): Promise<ResourceFile> => context.controller.call("resource-get", { run: context.run.id, name });
  for (let file = await ask(); ; ) {
    try {
      return await context.fetchResource(file);
    } catch (error) {
      const failed = file.sha256;
      if (hasCode(error, "not-found")) file = await ask();
      if (file.sha256 === failed) throw error;
    }
  }
}

export const resourceTools: Tools = {
  "resource-get": {
    summary: "Download one of the charm's resources, and print its path.",
    args: { usage: "NAME", most: 1 },
    verbatim: true,
    async run({ context, args }) {
      const name = required(args[0], "resource name");
      try {
        return await fetchLatest(context, name);
      } catch (cause) {
        throw new GrigriError("not-found", "could not download resource", { cause, detail: describeError(cause) });
      }
    },
  },
};
