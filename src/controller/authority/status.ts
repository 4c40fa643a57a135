/** Who has which authority, as they themselves last said. */
import type { Finding } from "../../base/health.ts";
import { count } from "../../base/names.ts";
import { same } from "../../base/records.ts";
import { trustRepair } from "../../host/boot-script-paths.ts";
import { fingerprintsOf } from "../../host/certificate-chain.ts";
import { expiryOf } from "../../host/health.ts";
import { newestFirst } from "../../model/authorities.ts";
import type { AuthorityStatus, Lag } from "../../protocol/authority.ts";
import type { Context } from "../context.ts";

export function authorityStatus({ world, engine }: Context): AuthorityStatus {
  const { caCert } = world.controller;
  const rows = newestFirst(world.tables.authorities.all());
  const authorities = (rows.length > 0 ? rows : [{ cert: caCert, stage: "current" }]).flatMap(({ cert, stage }) =>
    fingerprintsOf(cert).map((fingerprint) => {
      return { fingerprint, stage, expires: new Date(expiryOf("", cert, "").to).toISOString() };
    }),
  );
  const wanted = fingerprintsOf(caCert);
  const leading = authorities.flatMap(({ fingerprint, stage }) => (stage === "next" ? [] : fingerprint));
  const oldest = rows.at(-1);
  const hasDropped = oldest !== undefined && oldest.serial > 1;

  let machines = 0;
  const lagging = world.models().flatMap((model) => {
    const view = engine.view(model);
    return model.machines.all().flatMap(({ id, facts, since }) => {
      // One that has no instance yet will get its authorities in its seed.
      if (!facts && !model.attempts.first("machine", id)) return [];
      machines++;
      const held = facts?.authorities;
      if (rows.length === 0 || same(held, wanted)) return [];
      // One that is still booting has said nothing, but its seed is no older than its row.
      const canReturn = held ? held.some((each) => leading.includes(each)) : !hasDropped || since >= oldest.since;
      const state: Lag = facts && view.awaySince(id) === null ? "waiting" : canReturn ? "away" : "locked-out";
      return [{ model: model.row.name, machine: id, state }];
    });
  });

  const users = world.tables.accounts.all().flatMap(({ name, disabled, since }) => {
    if (disabled || !rows[0] || rows[0].users.includes(name)) return [];
    const canReturn = !hasDropped || since >= oldest.since || rows.some(({ users }) => users.includes(name));
    return [{ user: name, state: canReturn ? "away" : "locked-out" } as const];
  });
  return {
    authorities,
    "ca-cert": caCert,
    machines,
    "lagging-machines": lagging,
    "lagging-users": users,
    ...(lagging.some(({ state }) => state === "locked-out") && { repair: trustRepair(caCert) }),
  };
}

export function rotationFindings(context: Context): Finding[] {
  if (context.world.tables.authorities.size === 0) return [];
  const { authorities, machines, repair, "lagging-machines": lagging } = authorityStatus(context);
  const kind = "certificate";
  const findings = lagging.flatMap(({ model, machine, state }): Finding[] => {
    if (state !== "locked-out") return [];
    const reason = "it trusts only an authority that has been dropped";
    return [{ kind, subject: `machine ${machine} of model "${model}"`, reason, next: `run on it: ${repair}` }];
  });
  if (authorities[0]?.stage !== "next") return findings;
  const reason = `its rotation is not finished; ${machines - lagging.length} of ${count(machines, "machine")} trust the new one`;
  const next = 'see who lacks it with "grigri rotate-ca --status", and run "grigri rotate-ca --finish"';
  return [{ kind, subject: "the controller's authority", reason, next }, ...findings];
}
