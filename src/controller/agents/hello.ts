import { GrigriError } from "../../base/errors.ts";
import { recordArrival } from "../../model/machines.ts";
import type { Model } from "../../model/world.ts";
import type { AgentParams } from "../../protocol/agent.ts";
import { protocolVersion } from "../../protocol/wire.ts";
import type { Context } from "../context.ts";
import { digest, matchesDigest } from "../secrets.ts";

/** Enrols or recognises an agent. This needs only the ledger's line, so it works before the create has returned. */
export function admit({ world, state }: Context, hello: AgentParams<"hello">): Model {
  if (hello.protocol > protocolVersion) {
    throw new GrigriError(
      "unsupported",
      `the agent speaks protocol ${hello.protocol}, newer than the controller's ${protocolVersion}`,
    );
  }
  const model = world.model(hello.model);
  const machine = model?.machines.get(hello.machine);
  const attempt = model?.attempts.first("machine", hello.machine);
  const enrolled = machine?.instance != null;
  const proved = enrolled
    ? matchesDigest(hello.credential, machine.credentialHash)
    : matchesDigest(hello.token ?? "", attempt?.tokenHash);
  if (!model || !machine || attempt?.mark.attempt !== hello.attempt || !proved) {
    throw new GrigriError("unauthorized", `this instance is not machine ${hello.machine} of that model`, {
      hint: "it has been replaced or removed, or it is a copy",
    });
  }
  if (hello.epoch > world.controller.epoch) {
    throw new GrigriError("conflict", "the agent has known a later state than this controller's");
  }
  if (attempt.restart === "stopping") throw new GrigriError("unavailable", "this instance is being restarted");
  state.transact((at) =>
    recordArrival(model, attempt, machine, { credentialHash: digest(hello.credential), facts: hello.facts }, at),
  );
  return model;
}
