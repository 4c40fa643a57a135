/** Enters a host that a user already has. Its caller does the installing, since only the user can log in there. */
import { GrigriError } from "../../base/errors.ts";
import { parseBase } from "../../charm/base.ts";
import { checkAgentRunsOn } from "../../model/agent-platform.ts";
import { addMachine, recordAttempt, sshPrefix } from "../../model/machines.ts";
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
  if (!/^[^\s\p{C}-][^\s\p{C}]{0,254}$/u.test(destination))
    throw new GrigriError("invalid", `${JSON.stringify(destination)} is not an SSH destination`, {
      hint: "write [USER@]HOST",
    });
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
  await ports.prepareRuntime(architecture);
  const token = ports.random.hex(32);
  const { mark } = await inTurn(world, async () => {
    // So that kill-controller knows of the host before anything is on it.
    await writeNote(context, { host: destination });
    const model = findModel(context, params.model);
    requireLiveModel(model);
    return state.transact((at) => {
      const wanted = { base, constraints: `arch=${architecture}`, placement: sshPrefix + destination };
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
