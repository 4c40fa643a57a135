// Runs a TypeScript file on any supported Node: node scripts/run.mjs FILE [ARGS...]
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundling } from "./bundling.mjs";

const [entry = ""] = process.argv.splice(2, 1);
// One folder below the root, like dist/, so that the code finds the package's files in the same way.
const output = new URL(`../.cache/${entry.replaceAll(/\W/g, "-")}.mjs`, import.meta.url);
await build({ ...bundling, entryPoints: [entry], outfile: fileURLToPath(output), sourcemap: "inline" });
await import(output.href);
