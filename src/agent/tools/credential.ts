import { refusedAs } from "./context.ts";
import type { Tools } from "./tool.ts";

/** Values as short as "3" or "admin" are all over any log, so they are hidden only where the name calls for it. */
function isSecret(name: string, value: string): boolean {
  return value.length >= 8 || /pass|secret|key|token|oauth/i.test(name);
}

export const credentialTools: Tools = {
  "credential-get": {
    summary: "Print the model's cloud and its credential; trusted applications only.",
    prints: true,
    async run({ context }) {
      const call = context.controller.call("credential-get", { run: context.run.id });
      const cloud = await refusedAs("cannot access cloud credentials: permission denied", call);
      const credential = cloud.credential as { readonly attrs?: object } | null | undefined;
      for (const [name, value] of Object.entries(credential?.attrs ?? {})) {
        if (typeof value === "string" && isSecret(name, value)) context.secrets.add(value);
      }
      return cloud;
    },
  },
};
