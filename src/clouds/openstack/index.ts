import type { CloudType } from "../cloud-type.ts";
import { checkOpenStackCredential, checkOpenStackDefinition, openStackSecrets } from "./credentials.ts";
import { OpenStackCloud } from "./openstack-cloud.ts";

export const openStackType: CloudType = {
  open: (place, trace) => new OpenStackCloud(place, trace),
  checkDefinition: checkOpenStackDefinition,
  needsCredential: () => true,
  checkCredential: checkOpenStackCredential,
  secrets: openStackSecrets,
};
