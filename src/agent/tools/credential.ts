import { refusedAs } from "./context.ts";
import type { Tools } from "./tool.ts";

export const credentialTools: Tools = {
  "credential-get": {
    summary: "Print the model's cloud and its credential; trusted applications only.",
    prints: true,
    async run({ context }) {
      const call = context.controller.call("credential-get", { run: context.run.id });
      const cloud = await refusedAs("cannot access cloud credentials: permission denied", call);
      const credential = cloud.credential as { readonly attrs?: object } | null | undefined;
      context.secrets.addCredential(credential?.attrs ?? {});
      return cloud;
    },
  },
};
