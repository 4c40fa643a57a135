// Installs the development dependencies if they are missing, then builds. Needs nothing but Node and npm.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);
if (!existsSync(new URL("node_modules/esbuild", root))) {
  console.error("Installing the dependencies, once: npm ci");
  // A global install from a git URL hands its own flags down to this script, hence the explicit ones.
  const flags = ["--global=false", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["ci", ...flags], { cwd: fileURLToPath(root), stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
