/** Boots every server of the lab until interrupted: openstack-lab exec node scripts/run.mjs test/labs/hypervisor/main.ts */
import { openstackHypervisor } from "./openstack.ts";

await openstackHypervisor(() => true);
console.log("The hypervisor is running. Its guests end with it.");
