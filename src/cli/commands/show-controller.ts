import { jujuVersion } from "../../base/version.ts";
import { membersOf } from "../../client/members.ts";
import { shortName } from "../../client/models.ts";
import { loadClientState } from "../../client/snapshot.ts";
import { type ControllerTarget, chooseController } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { unitCount } from "../render/model.ts";
import { connectTo } from "../session.ts";

async function describeController(target: ControllerTarget, showPassword: boolean): Promise<object> {
  const connection = connectTo(target);
  const { uuid, life, grigriVersion } = await connection.call("controller", {});
  const { access } = await connection.call("show-user", {});
  const models = (await connection.call("models", {})).map((model) => [
    shortName(model, target.record.user),
    {
      uuid: model.uuid,
      "model-uuid": model.uuid,
      "machine-count": model.machines.length,
      "unit-count": unitCount(model),
    },
  ]);
  const members = (await membersOf(connection)).map(({ name, role, addresses, release, reason }) => [
    name,
    { role, "api-endpoints": addresses, "grigri-version": release?.version, reason },
  ]);
  // Read again, because a controller that had to be revived may have moved to another port.
  const state = await loadClientState();
  const { addresses, cloud, region, caCert, user, password } = chooseController(state, target.controller).record;
  return {
    details: {
      uuid,
      "controller-uuid": uuid,
      "api-endpoints": addresses,
      cloud,
      region,
      life,
      "agent-version": jujuVersion,
      "grigri-version": grigriVersion,
      "ca-cert": caCert,
    },
    members: members.length > 0 ? Object.fromEntries(members) : undefined,
    models: Object.fromEntries(models),
    "current-model": state.currentModel(target.controller),
    account: { user, access, password: showPassword ? password : undefined },
  };
}

export const command = defineCommand({
  summary: "Show a controller's addresses, members, models and account.",
  arguments: "[NAME...]",
  flags: {
    "show-password": toggle("Include the account's password, or its session's token"),
    ...formatFlags("yaml", "json"),
  },
  examples: ["", "dev --format json"],
  async run(names, flags) {
    const state = await loadClientState();
    const targets = (names.length > 0 ? names : [undefined]).map((name) => chooseController(state, name));
    const entries = targets.map(async (each) => [
      each.controller,
      await describeController(each, flags["show-password"]),
    ]);
    await emitDocument(Object.fromEntries(await Promise.all(entries)), flags);
  },
});
