/** Granting and revoking, and disabling commands. */
import { type Level, levelsOf, reaches } from "../../base/access.ts";
import { GrigriError } from "../../base/errors.ts";
import { onCloud, onController, onModel, setLevel } from "../../model/access.ts";
import { grantKey, type Target } from "../../model/access-rows.ts";
import { fullName } from "../access/authorize.ts";
import { findDefinition } from "../places.ts";
import { findAccount, spareFirstUser, userOperations } from "./access-users.ts";
import {
  type CallContext,
  changed,
  edit,
  findModel,
  type Handlers,
  type Params,
  requireLiveModel,
} from "./operation.ts";

function findTarget(context: CallContext, { model, cloud }: Params<"grant">): { target: Target; where: string } {
  if (model !== undefined) {
    const { row } = findModel(context, model);
    return { target: onModel(row.uuid), where: `model "${fullName(row)}"` };
  }
  if (cloud === undefined) return { target: onController, where: "the controller" };
  const { name } = findDefinition(context.world, cloud);
  return { target: onCloud(name), where: `cloud "${name}"` };
}

function readGrant(
  context: CallContext,
  params: Params<"grant">,
): { target: Target; where: string; level: Level; held: Level | undefined } {
  const { target, where } = findTarget(context, params);
  const levels = levelsOf(target.scope);
  const level = levels.find((each) => each === params.level);
  if (!level) {
    throw new GrigriError("invalid", `"${params.level}" is not a level of access to a ${target.scope}`, {
      hint: `choose from: ${levels.join(", ")}`,
    });
  }
  const held = context.world.tables.grants.get(grantKey(findAccount(context, params.user).name, target))?.level;
  return { target, where, level, held };
}

const grantOperations: Handlers<"grant" | "revoke"> = {
  grant(context, params) {
    const { target, where, level, held } = readGrant(context, params);
    if (reaches(target.scope, held, level)) return changed();
    context.state.transact(() => setLevel(context.world, params.user, target, level));
    return changed(`Granted "${params.user}" ${level} access to ${where}`);
  },

  /** Leaves the level below, as Juju does. */
  revoke(context, params) {
    const { target, where, level, held } = readGrant(context, params);
    if (target.scope === "controller") spareFirstUser(params.user, "revoke the access of");
    if (!reaches(target.scope, held, level)) return changed();
    const levels = levelsOf(target.scope);
    const left = levels[levels.indexOf(level) - 1];
    context.state.transact(() => setLevel(context.world, params.user, target, left));
    return changed(`User "${params.user}" now has ${left ?? "no"} access to ${where}`);
  },
};

const blockOperations: Handlers<
  "disable-command" | "enable-command" | "disabled-commands" | "enable-destroy-controller"
> = {
  "disable-command": (context, { commands, message, ...params }) =>
    edit(context, params, ({ model, changes }) => {
      requireLiveModel(model);
      if (model.blocks.get(commands)?.message === message) return;
      model.blocks.put({ commands, message });
      changes.push(`Disabled "${commands}" in model "${model.row.name}"`);
    }),

  "enable-command": (context, { commands, ...params }) =>
    edit(context, params, ({ model, changes, warnings }) => {
      const block = model.blocks.get(commands);
      model.blocks.delete(block);
      if (block) changes.push(`Enabled "${commands}" in model "${model.row.name}"`);
      for (const other of model.blocks.keys()) warnings.push(`"${other}" is still disabled`);
    }),

  "disabled-commands": (context, { model }) =>
    (model === undefined ? context.world.models() : [findModel(context, model)])
      .filter(({ blocks }) => blocks.size > 0)
      .map(({ row: { name, uuid, owner }, blocks }) => ({ name, uuid, owner, blocks: blocks.all() })),

  "enable-destroy-controller"({ world, state }) {
    const blocked = world.models().filter(({ blocks }) => blocks.size > 0);
    state.transact(() => {
      for (const { blocks } of blocked) blocks.clear();
    });
    return changed(...blocked.map(({ row }) => `Enabled every command in model "${fullName(row)}"`));
  },
};

export const accessOperations = { ...userOperations, ...grantOperations, ...blockOperations };
