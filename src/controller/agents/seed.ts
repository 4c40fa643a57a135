import type { AttemptRow, MachineRow } from "../../model/entities.ts";
import type { Model } from "../../model/world.ts";
import type { AgentSeed } from "../../protocol/agent.ts";
import { localAgentAddress } from "../../protocol/wire.ts";
import type { ControllerPorts } from "../ports.ts";

export function agentSeed(
  ports: ControllerPorts,
  model: Model,
  machine: MachineRow,
  attempt: AttemptRow,
  token: string,
): AgentSeed {
  const { uuid, caCert } = model.world.controller;
  return {
    version: 1,
    controller: uuid,
    model: model.row.uuid,
    machine: machine.id,
    attempt: attempt.mark.attempt,
    token,
    base: machine.base,
    caCert,
    addresses: model.cloud.type === "local" ? [localAgentAddress] : ports.addresses(),
  };
}
