/** Asks a model's store on a user's behalf. Neither call changes the model: a deploy or a refresh does that. */
import { GrigriError } from "../../base/errors.ts";
import { preferredBases } from "../../charm/base.ts";
import type { Wanted } from "../../host/charmhub/resolve.ts";
import type { World } from "../../model/world.ts";
import { charmhubLimits } from "../../protocol/charmhub.ts";
import type { Charmhub } from "../ports.ts";
import { targetOf } from "./deploy.ts";
import { type CallContext, findModel, type Handlers, type Params, requireLiveModel } from "./operation.ts";

export const charmhubOperations: Handlers<"resolve-charm" | "fetch-charm"> = {
  "resolve-charm": (context, params) => withStore(context, params, (store, wanted) => store.resolve(wanted)),
  "fetch-charm": (context, params) =>
    withStore(context, params, (store, wanted) => store.fetch(wanted, params.resources, params.onlyNamed)),
};

async function withStore<T>(
  context: CallContext,
  params: Params<"resolve-charm">,
  work: (store: Charmhub, wanted: Wanted) => Promise<T>,
): Promise<T> {
  const model = findModel(context, params.model);
  requireLiveModel(model);
  const target = targetOf(model, params);
  const { name, channel, revision, force, base = target.base, architecture = target.architecture } = params;
  const store = await context.ports.openCharmhub?.(model.row.config);
  if (!store) throw new GrigriError("unsupported", "this controller cannot reach a charm store");
  const wanted = { name, channel, revision, force, base, architecture, preferredBases: preferredBases(target) };
  return inUsersTurn(context, () => work(store, wanted));
}

type Line = { running: number; readonly waiting: (() => void)[] };
const lines = new WeakMap<World, Map<string, Line>>();

/** By user, so that one's slow store holds up nobody else. */
async function inUsersTurn<T>({ world, caller: { user } }: CallContext, work: () => Promise<T>): Promise<T> {
  const users = lines.get(world) ?? new Map<string, Line>();
  const line = users.get(user) ?? { running: 0, waiting: [] };
  lines.set(world, users.set(user, line));
  if (line.running < charmhubLimits.atOnce) line.running++;
  else await new Promise<void>((start) => line.waiting.push(start));
  try {
    return await work();
  } finally {
    const next = line.waiting.shift();
    if (next) next();
    else if (--line.running === 0) users.delete(user);
  }
}
