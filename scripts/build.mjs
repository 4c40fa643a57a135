import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildCli } from "./build-cli.mjs";
import { bundling } from "./bundling.mjs";
import { packDashboard } from "./dashboard.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
mkdirSync(dist, { recursive: true });
const staging = mkdtempSync(join(dist, ".staging-"));
const shared = { ...bundling, absWorkingDir: root, outdir: staging, minifySyntax: true, minifyWhitespace: true };

/**
 * A daemon seldom reads YAML, but does so in code that cannot wait for an import. This runs the library at its first use.
 * @type {import("esbuild").Plugin}
 */
const lazyYaml = {
  name: "lazy-yaml",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^yaml$/ }, ({ path, namespace }) =>
      namespace === "lazy" ? undefined : { path, namespace: "lazy" },
    );
    onLoad({ filter: /./, namespace: "lazy" }, async () => ({
      resolveDir: root,
      contents: `for (const name of ${JSON.stringify(Object.keys(await import("yaml")))})
        Object.defineProperty(exports, name, { enumerable: true, get: () => require("yaml")[name] });`,
    }));
  },
};

try {
  await Promise.all([
    buildCli(shared),
    build({ ...shared, entryPoints: { library: "src/library/index.ts" } }),
    // The daemons travel to machines as one file each.
    build({
      ...shared,
      plugins: [lazyYaml],
      define: { packedDashboard: JSON.stringify(await packDashboard()) },
      entryPoints: { controller: "src/controller/main.ts", agent: "src/agent/main.ts" },
    }),
  ]);
  // Renaming file by file, entry points last, lets a command that starts during a build see whole files.
  const built = readdirSync(staging).sort();
  for (const file of built) renameSync(join(staging, file), join(dist, file));
  for (const file of readdirSync(dist))
    if (/\.([cm]js|cache)$/.test(file) && !built.includes(file)) rmSync(join(dist, file));
} finally {
  rmSync(staging, { recursive: true });
}
