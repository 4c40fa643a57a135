/** Enters a host that a user already has. Its caller does the installing, since only the user can log in there. */

import { GrigriError } from "../../base/errors.ts";
import { sshPrefix } from "../../base/names.ts";
import { parseBase } from "../../charm/base.ts";
import { parseDestination } from "../../host/ssh-destination.ts";
import { has, onModel } from "../../model/access.ts";
import { checkAgentRunsOn } from "../../model/agent-platform.ts";
import type { AttemptRow } from "../../model/entities.ts";
import { addedHostsOf, addMachine, destinationOf, recordAttempt } from "../../model/machines.ts";
import type { Model } from "../../model/world.ts";
import type { CallResults } from "../../protocol/results.ts";
import { bootData, machineAddresses } from "../agents/seed.ts";
import { inTurn, writeNote } from "../note.ts";
import { digest } from "../secrets.ts";
import { type CallContext, findModel, type Params, requireLiveModel } from "./operation.ts";

/** A host is reached over the network, whatever the cloud of its model. */
const elsewhere = { type: "manual" };

export async function addHost(context: CallContext, params: Params<"add-host">): Promise<CallResults["add-host"]> {
  const { world, state, ports } = context;
  const { destination, architecture } = params;
  parseDestination(destination);
  const base = parseBase(params.base);
  checkAgentRunsOn(base);
  if (machineAddresses(ports, elsewhere).length === 0) {
    throw new GrigriError(
      "conflict",
      `${destination} could not reach this controller, which listens only on loopback`,
      {
        hint: 'run "grigri controller-config api-listen-address=ADDRESS", giving an address of this host that it can reach',
      },
    );
  }
  await ports.prepareRuntime(architecture, findModel(context, params.model).row.config);
  const token = ports.random.hex(32);
  const { mark } = await inTurn(world, async () => {
    const admit = (): { model: Model; earlier: AttemptRow | undefined } => {
      const model = findModel(context, params.model);
      requireLiveModel(model);
      return { model, earlier: unfinishedAdd(model, destination, context.caller.user) };
    };
    // Also first, so that a refusal leaves the note as it is.
    admit();
    // So that kill-controller knows of the host before anything is on it.
    await writeNote(context, { host: destination });
    const { model, earlier } = admit();
    return state.transact((at) => {
      const wanted = { base, constraints: `arch=${architecture}`, placement: sshPrefix + destination };
      if (earlier) {
        model.machines.update(model.machines.need(earlier.mark.machine), wanted);
        return model.attempts.update(earlier, { tokenHash: digest(token) });
      }
      const machine = addMachine(model, { ...wanted, purpose: "user" }, at);
      const attempt = recordAttempt(
        model,
        machine,
        { id: ports.random.hex(3), tokenHash: digest(token), zone: null },
        at,
      );
      return model.attempts.update(attempt, { listed: true, startedAt: null, displayName: destination });
    });
  });
  const { script } = await bootData(ports, world.controller, { mark, token, base, architecture, cloud: elsewhere });
  return { changes: [`Created machine ${mark.machine}`], warnings: [], machine: mark.machine, mark, script };
}

/** The attempt of an add that was cut short, which this one takes over. Throws if the host is a machine already. */
function unfinishedAdd(model: Model, destination: string, user: string): AttemptRow | undefined {
  for (const other of model.world.models()) {
    const machine = addedHostsOf(other).find((each) => destinationOf(each) === destination);
    if (!machine) continue;
    const { id, life, instance } = machine;
    const attempt = other.attempts.first("machine", id);
    if (other.row.uuid === model.row.uuid && life === "alive" && instance === null && attempt) return attempt;
    if (!has(model.world, user, "read", onModel(other.row.uuid)))
      throw new GrigriError("already-exists", `${destination} is already in use`);
    throw new GrigriError("already-exists", `${destination} is already machine ${id} of model "${other.row.name}"`, {
      hint: `if the host has lost its agent, first run: grigri remove-machine -m ${other.row.name} ${id} --force`,
    });
  }
  return undefined;
}
