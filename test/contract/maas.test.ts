import { MaasCloud } from "../../src/clouds/maas/maas-cloud.ts";
import { MaasSimulator } from "../maas/simulator.ts";
import { cloudContract } from "./cloud-contract.ts";

for (const [version, user] of [
  ["2.9.3", "admin"],
  ["3.7.3", "user1"],
]) {
  cloudContract(
    `simulated MAAS ${version}, as ${user}`,
    async () => {
      const maas = await MaasSimulator.start({ version, stepMs: 1 });
      const credential = { "auth-type": "oauth1", "maas-oauth": maas.key(user) };
      return {
        cloud: new MaasCloud({ name: "rack", type: "maas", settings: { endpoint: maas.url }, credential }),
        base: "ubuntu@24.04",
        async crash({ id }) {
          maas.node(id).powerState = "off";
        },
        async damageMark({ id }) {
          maas.node(id).annotations.set("grigri-mark", "edited");
        },
        exists: async (name) => maas.site.nodes.some(({ annotations }) => annotations.get("grigri-kept") === name),
        tearDown: () => maas.close(),
      };
    },
    { reusesIds: true },
  );
}
