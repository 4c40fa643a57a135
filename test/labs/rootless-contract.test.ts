/** Run it under `rootless-lab`. */
import { cloudContract } from "../contract/cloud-contract.ts";
import { LocalRig } from "../contract/local-rig.ts";

cloudContract("local, as an ordinary user's namespaces", () => new LocalRig("namespaces").underTest());
