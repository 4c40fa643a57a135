/** The program that a controller's instance receives, laid out as the package is. */
import { readFile } from "node:fs/promises";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { packageFile } from "../../host/installation.ts";

const sqlitePackage = "@photostructure/sqlite";
const loaderPackage = "node-gyp-build";

/** By path, relative to the installation's folder. */
export async function readProgram(node: string): Promise<Map<string, Uint8Array>> {
  const sources = [
    ["node", node],
    ...["package.json", "dist/controller.mjs", "dist/agent.mjs"].map((file) => [file, packageFile(file)]),
    // Official builds have SQLite built in.
    ...(node === process.execPath && !isBuiltin("node:sqlite") ? sqliteAddOn() : []),
  ];
  return new Map(await Promise.all(sources.map(async ([to = "", from = ""]) => [to, await readFile(from)] as const)));
}

function sqliteAddOn(): string[][] {
  const entry = createRequire(import.meta.url).resolve(sqlitePackage);
  const loader = createRequire(entry).resolve(loaderPackage);
  const from = (name: string, folder: string, files: string[]): string[][] =>
    ["package.json", ...files].map((file) => [`node_modules/${name}/${file}`, join(folder, file)]);
  const binary = `prebuilds/linux-${process.arch}/@photostructure+sqlite.glibc.node`;
  return [
    ...from(sqlitePackage, dirname(dirname(entry)), ["dist/index.cjs", binary]),
    ...from(loaderPackage, dirname(loader), ["index.js", "node-gyp-build.js"]),
  ];
}
