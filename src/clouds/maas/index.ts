import { GrigriError } from "../../base/errors.ts";
import type { CloudType } from "../cloud-type.ts";

function refuse(): never {
  throw new GrigriError("unsupported", "clouds of type maas are not supported");
}

export const maasType: CloudType = { open: refuse, checkDefinition: refuse, checkCredential: refuse };
