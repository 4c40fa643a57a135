import { jujuVersion } from "../../../base/version.ts";
import { bulk, type Facade, method } from "../facade.ts";
import { entities, nothing, untag } from "../params.ts";
import { modifyAccess } from "./access.ts";
import { userModels } from "./model-manager.ts";

export const controller: Facade = {
  versions: [11, 12],
  on: "controller",
  methods: {
    AllModels: method(nothing, async (visit) => userModels(await visit.call("models", {}))),

    ControllerVersion: method(nothing, async (visit) => ({
      version: jujuVersion,
      "git-commit": "",
      "grigri-version": (await visit.call("controller", {})).grigriVersion,
    })),

    ControllerAPIInfoForModels: bulk(entities, "entities", async (visit, { tag }) => {
      await visit.call("show-model", { model: untag("model", tag) });
      const { addresses, caCert } = await visit.call("controller", {});
      return { addresses, cacert: caCert };
    }),

    GetControllerAccess: bulk(entities, "entities", async (visit, { tag }) => ({
      result: { "user-tag": tag, access: (await visit.call("show-user", { user: untag("user", tag) })).access },
    })),

    ModifyControllerAccess: modifyAccess("controller"),
  },
};
