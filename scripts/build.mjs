import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundling } from "./bundling.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
mkdirSync(dist, { recursive: true });
const staging = mkdtempSync(join(dist, ".staging-"));
const shared = { ...bundling, absWorkingDir: root, outdir: staging, minifySyntax: true, minifyWhitespace: true };

try {
  await Promise.all([
    // The CLI is split so that a command loads only what it uses. The daemons travel to machines as one file each.
    build({ ...shared, entryPoints: { cli: "src/cli/main.ts" }, splitting: true, chunkNames: "cli-[hash]" }),
    build({ ...shared, entryPoints: { controller: "src/controller/main.ts", agent: "src/agent/main.ts" } }),
  ]);
  // Renaming file by file, entry points last, lets a command that starts during a build see whole files.
  const built = readdirSync(staging).sort();
  for (const file of built) renameSync(join(staging, file), join(dist, file));
  for (const file of readdirSync(dist)) if (file.endsWith(".mjs") && !built.includes(file)) rmSync(join(dist, file));
} finally {
  rmSync(staging, { recursive: true });
}
