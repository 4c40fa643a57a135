import { GrigriError } from "../../base/errors.ts";
import type { Cloud } from "../cloud.ts";
import type { ContainerHost } from "../container-host.ts";

export function openHostLxd(host: ContainerHost): Cloud {
  throw new GrigriError("unsupported", `${host.name} cannot hold containers`);
}
