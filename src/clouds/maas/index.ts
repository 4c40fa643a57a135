import type { CloudType } from "../cloud-type.ts";
import { checkMaasCredential, checkMaasDefinition, keyAttribute } from "./credentials.ts";
import { MaasCloud } from "./maas-cloud.ts";

export const maasType: CloudType = {
  open: (place, trace) => new MaasCloud(place, trace),
  checkDefinition: checkMaasDefinition,
  needsCredential: () => true,
  checkCredential: checkMaasCredential,
  secrets: [keyAttribute],
};
