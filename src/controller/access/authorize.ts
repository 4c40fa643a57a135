/** Holds a request against the table of permissions. */
import { type CommandSet, commandSets, type Level } from "../../base/access.ts";
import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import { has, modelsOf, onCloud, onController, onModel } from "../../model/access.ts";
import type { Target } from "../../model/access-rows.ts";
import type { ModelRow } from "../../model/entities.ts";
import type { Model, World } from "../../model/world.ts";
import { type Identity, notAccepted, requireStanding } from "./identity.ts";
import { type AnyParams, type Need, permissionFor } from "./permissions.ts";

export function denied(reason: string, hint?: string): GrigriError {
  return new GrigriError("forbidden", `permission denied: ${reason}`, { hint });
}

export function fullName({ owner, name }: ModelRow): string {
  return `${owner}/${name}`;
}

/** A bare name is the user's own model, or else the only one that they can see. The others do not exist for them. */
function visibleModel(world: World, user: string, name: string): ModelRow {
  const { models } = world.tables;
  const short = name.slice(name.indexOf("/") + 1);
  const named = models.where("name", short).filter((row) => short === name || fullName(row) === name);
  const visible = [...named, models.get(name)].filter(
    (row): row is ModelRow => row !== undefined && has(world, user, "read", onModel(row.uuid)),
  );
  const found = visible.length > 1 ? visible.find(({ owner }) => owner === user) : visible[0];
  if (found) return found;
  if (visible.length > 1) {
    throw new GrigriError("invalid", `several models are named "${name}"`, {
      hint: `give one of: ${visible.map(fullName).join(", ")}`,
    });
  }
  const known = modelsOf(world, user).map(({ row }) => (row.owner === user ? row.name : fullName(row)));
  throw notFound("model", name.startsWith(`${user}/`) ? short : name, known);
}

/** The cloud that `cloud` or `cloud/region` means, whether or not the controller has it. */
export function cloudNamed({ tables, controller }: World, place: unknown): string {
  if (typeof place !== "string") return tables.clouds.need(controller.cloud).name;
  const [name = ""] = place.split("/");
  return name === "lxd" && !tables.definitions.get(name) ? "localhost" : name;
}

function refuseIfBlocked(models: readonly Model[], name: string, smallest: CommandSet): void {
  const sets = commandSets.slice(commandSets.indexOf(smallest));
  // A teardown that has begun can always be finished.
  const found = models.flatMap(({ row, blocks }) =>
    row.teardown ? [] : sets.flatMap((set) => blocks.get(set) ?? []).map((block) => ({ ...block, row })),
  );
  const [first] = found;
  if (!first) return;
  const undo =
    name === "destroy-controller"
      ? "enable-destroy-controller"
      : `enable-command ${first.commands} -m ${fullName(first.row)}`;
  throw new GrigriError("disabled", `the operation has been blocked: ${name} is disabled`, {
    problems: found.map(({ row, commands, message }) => ({
      message: `model "${row.name}" disables "${commands}"${message && `: ${message}`}`,
    })),
    hint: `to allow it, run "grigri ${undo}"`,
  });
}

type Subject = Readonly<{ isSelf: boolean; cloud: string; model: { uuid: string; name: string } | undefined }>;
type Demand = Readonly<{ level: Level; target: Target; title: string }>;

function demandOf(world: World, need: Need, { isSelf, cloud, model }: Subject): Demand {
  const overall = (level: Level): Demand => ({ level, target: onController, title: "" });
  switch (need) {
    case "invitation":
    case "login":
    case "write-somewhere":
      return overall("login");
    case "superuser":
      return overall("superuser");
    case "self":
      return overall(isSelf ? "login" : "superuser");
    case "add-model":
    case "cloud-admin":
      return { level: need === "add-model" ? need : "admin", target: onCloud(cloud), title: cloud };
    case "read-controller-model": {
      const uuid = world.tables.models.find((row) => row.isController)?.uuid ?? "";
      return { level: "read", target: onModel(uuid), title: "controller" };
    }
    default:
      return model ? { level: need, target: onModel(model.uuid), title: model.name } : overall("superuser");
  }
}

export interface Authorized {
  /** With the model's full name, so that the operation finds the very model that was checked. */
  readonly params: AnyParams;
  /** Throws once the caller has lost the access. */
  recheck(): void;
}

/** Throws unless the caller may do this now. */
export function authorize(world: World, caller: Identity, name: string, params: AnyParams): Authorized {
  const { user } = caller;
  const { need, blockedBy } = permissionFor(name, params);
  requireStanding(world, caller);
  if ((need === "invitation") !== (caller.proof?.kind === "invitation")) {
    throw need === "invitation" ? denied(`${name} takes a registration string`) : notAccepted();
  }
  const named = typeof params.model === "string" ? params.model : undefined;
  // It follows a model that may have gone already.
  const model = named === undefined || name === "watch-removal" ? undefined : visibleModel(world, user, named);
  const uuid = model?.uuid ?? named;
  const cloud = cloudNamed(world, params.cloud);

  const subject = uuid === undefined ? undefined : { uuid, name: model ? fullName(model) : uuid };
  const recheck = (): void => {
    requireStanding(world, caller);
    if (need === "write-somewhere" && modelsOf(world, user, "write").length === 0)
      throw denied("this needs write access to a model");
    const { level, target, title } = demandOf(world, need, {
      isSelf: (params.user ?? user) === user,
      cloud,
      model: subject,
    });
    if (has(world, user, level, target)) return;
    const where = target.scope === "controller" ? "the controller" : `${target.scope} "${title}"`;
    const grant = `${target.scope === "cloud" ? "grant-cloud" : "grant"} ${user} ${level} ${title}`.trim();
    throw denied(`this needs ${level} access to ${where}`, `ask an administrator to run "grigri ${grant}"`);
  };
  recheck();
  if (blockedBy && !params.dryRun) {
    const concerns = ({ row }: Model): boolean => name === "destroy-controller" || row.isController;
    const one = model && world.model(model.uuid);
    refuseIfBlocked(one ? [one] : world.models().filter(concerns), name, blockedBy);
  }
  return { params: model ? { ...params, model: fullName(model) } : params, recheck };
}
