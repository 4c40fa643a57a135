import { jujuKeyComment } from "../../../base/juju-key.ts";
import { without } from "../../../base/records.ts";
import { parseConstraints } from "../../../charm/constraints.ts";
import { type Facade, method, told } from "../facade.ts";
import { constraints, flag, nothing, settings, struct, texts } from "../params.ts";
import { usualStore } from "../store-charms.ts";

export const modelConfig: Facade = {
  versions: [3],
  on: "model",
  methods: {
    ModelGet: method(nothing, async (visit) => {
      const config = await visit.call("model-config", {});
      const store = config["charmhub-url"];
      const shown =
        store?.source === "default" ? { ...config, "charmhub-url": { ...store, value: usualStore() } } : config;
      // Juju has no default for this one.
      return { config: config["extra-info"]?.source === "default" ? without(shown, ["extra-info"]) : shown };
    }),
    ModelSet: method(struct({ config: settings }), (visit, { config }) =>
      visit.call("set-model-config", { set: config, freeform: true }).then(told),
    ),
    ModelUnset: method(struct({ keys: texts }), (visit, { keys }) =>
      visit.call("set-model-config", { reset: keys, freeform: true }).then(told),
    ),
    GetModelConstraints: method(nothing, async (visit) => ({
      constraints: parseConstraints(await visit.call("constraints", {})),
    })),
    SetModelConstraints: method(struct({ constraints }), (visit, params) =>
      visit.call("set-constraints", params).then(told),
    ),
  },
};

const keys = struct({ "ssh-keys": texts });

export const keyManager: Facade = {
  versions: [1],
  on: "model",
  methods: {
    ListKeys: method(struct({ mode: flag }), async (visit, { mode: isWhole }) => {
      // As in Juju, a client's own key is not listed.
      const listed = (await visit.call("ssh-keys", {})).filter(({ line }) => !line.endsWith(` ${jujuKeyComment}`));
      return { results: [listed.length > 0 ? { result: listed.map((key) => (isWhole ? key.line : key.label)) } : {}] };
    }),
    AddKeys: method(keys, async (visit, params, { each }) => ({
      results: await each(params["ssh-keys"], (key) => visit.call("add-ssh-keys", { keys: [key] }).then(told)),
    })),
    DeleteKeys: method(keys, async (visit, params, { each }) => ({
      results: await each(params["ssh-keys"], (key) => visit.call("remove-ssh-keys", { keys: [key] }).then(told)),
    })),
  },
};
