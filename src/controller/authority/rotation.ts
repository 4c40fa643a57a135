/** Beginning and finishing a rotation, for a user or because the authority is near its end. */
import { GrigriError } from "../../base/errors.ts";
import { beginRotation, finishRotation, inStage, mostRetired } from "../../model/authorities.ts";
import type { Context } from "../context.ts";
import type { AuthorityPort } from "./port.ts";

function portOf({ ports }: Context): AuthorityPort {
  if (ports.authority) return ports.authority;
  throw new GrigriError("unsupported", "this controller has no authority of its own");
}

/** Resolves once the server presents what the rows say, which it does only after they are on disk. */
export async function present(context: Context): Promise<void> {
  const rows = context.world.tables.authorities.all();
  await context.state.durable();
  await portOf(context).follow(rows);
}

export async function begin(context: Context): Promise<void> {
  const { world, state, ports } = context;
  const { authorities } = world.tables;
  await present(context);
  if (inStage(authorities.all(), "next")) return;
  const { signer } = portOf(context);
  // Verifiers look an issuer up by name, so each has its own.
  const { cert, key, link } = await portOf(context).successor(`${world.controller.uuid} ${ports.random.hex(4)}`);
  // Another caller may have got there first.
  const current = inStage(authorities.all(), "current")?.cert ?? signer.cert;
  if (!inStage(authorities.all(), "next") && current === signer.cert) {
    const old = { cert: signer.cert, sealedKey: ports.vault.seal(signer.key) };
    state.transact((at) => beginRotation(world, old, { cert, sealedKey: ports.vault.seal(key), link }, at));
  }
  await present(context);
}

/** It can be repeated, as after a lost reply. */
export async function finish(context: Context, force: boolean): Promise<void> {
  const { world, state } = context;
  if (world.tables.authorities.size === 0) {
    throw new GrigriError("conflict", "no rotation of the authority has begun", { hint: "run: grigri rotate-ca" });
  }
  state.transact(() => finishRotation(world, force ? 0 : mostRetired));
  await present(context);
}
