// node bench/fleet/build.mjs CONTROLLER MACHINES: writes the two programs of a simulated site to those files.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundling } from "../../scripts/bundling.mjs";

const [controller, machines] = process.argv.slice(2);
const here = (/** @type {string} */ name) => fileURLToPath(new URL(name, import.meta.url));

/**
 * The only difference from the released controller, apart from readable names in profiles.
 * @type {import("esbuild").Plugin}
 */
const simulatedCloud = {
  name: "simulated-cloud",
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/local\/index\.ts$/ }, ({ importer }) =>
      importer.endsWith("clouds/registry.ts") ? { path: here("cloud.ts") } : undefined,
    );
  },
};

await Promise.all([
  build({
    ...bundling,
    entryPoints: [here("../../src/controller/main.ts")],
    outfile: controller,
    plugins: [simulatedCloud],
  }),
  build({ ...bundling, entryPoints: [here("machines.ts")], outfile: machines }),
]);
