import { cloudContract } from "./cloud-contract.ts";
import { isolations, LocalRig } from "./local-rig.ts";

for (const isolation of isolations) cloudContract(`local, as ${isolation}`, () => new LocalRig(isolation).underTest());
