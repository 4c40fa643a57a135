/** What a new machine is told about itself and its controller. */
import { asGrigriError, GrigriError } from "../../base/errors.ts";
import type { InstanceSpec } from "../../clouds/cloud.ts";
import type { BootIdentity } from "../../engine/effect.ts";
import type { CloudRow, ControllerRow } from "../../model/entities.ts";
import type { AgentSeed, Assignment } from "../../protocol/agent.ts";
import { localAgentAddress } from "../../protocol/wire.ts";
import type { ControllerPorts } from "../ports.ts";

/** Where a cloud's machines can reach the controller. To them, loopback is somewhere else. */
export function machineAddresses(ports: ControllerPorts, cloud: Pick<CloudRow, "type">): string[] {
  if (cloud.type === "local") return [localAgentAddress];
  return ports.addresses().filter((address) => !/^(127\.|\[::1\]|localhost:)/.test(address));
}

/** What every assignment says of a controller that can have several members. */
export function membersFor(ports: ControllerPorts): Pick<Assignment, "controllers"> {
  return ports.cluster ? { controllers: machineAddresses(ports, { type: "" }) } : {};
}

/** The cloud has not been asked for anything yet, so there is no unknown outcome to wait out. */
function neverAsked(error: unknown): never {
  throw GrigriError.fromJSON({ ...asGrigriError(error).toJSON(), code: "cloud-refused" });
}

export async function bootData(
  ports: ControllerPorts,
  { caCert }: ControllerRow,
  { mark, token, base, architecture, cloud }: BootIdentity,
): Promise<Pick<InstanceSpec, "seed" | "script">> {
  const { controller, model, machine, attempt } = mark;
  const addresses = machineAddresses(ports, cloud);
  if (addresses.length === 0) {
    throw new GrigriError(
      "cloud-refused",
      "the controller is not listening at any address that a machine could reach: check api-listen-address",
    );
  }
  const seed: AgentSeed = { version: 1, controller, model, machine, attempt, token, base, caCert, addresses };
  const script = cloud.type === "local" ? "" : await ports.bootScript(seed, architecture).catch(neverAsked);
  return { seed: JSON.stringify(seed), script };
}
