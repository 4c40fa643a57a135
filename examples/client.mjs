// Deploys the example bundle on this machine, waits for it, scales it, and takes it all down again.
import { bootstrap } from "grigri";

const controller = await bootstrap("local", "from-code", { reporter: { warn: console.warn } });
try {
  const model = await controller.addModel("shop");
  await model.deploy(new URL("bundle.yaml", import.meta.url));
  await model.wait({ statuses: ["active"] });

  await model.call("add-unit", { application: "web" });
  await model.wait({ statuses: ["active"] });

  const { applications } = await model.status();
  for (const application of Object.values(applications)) {
    for (const [name, unit] of Object.entries(application.units ?? {})) {
      console.log(name, unit["workload-status"].current, unit["workload-status"].message);
    }
  }
} finally {
  await controller.destroy({ destroyAllModels: true });
}
