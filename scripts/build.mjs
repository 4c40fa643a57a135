import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";
import { build } from "esbuild";
import { bundling } from "./bundling.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
mkdirSync(dist, { recursive: true });
const staging = mkdtempSync(join(dist, ".staging-"));
const shared = { ...bundling, absWorkingDir: root, outdir: staging, minifySyntax: true, minifyWhitespace: true };

/** @param {string} text */
const escaped = (text) => text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * Our own code is one CommonJS file, in which a command's modules run only when it does, with V8's code cache for
 * bin/grigri. Each library has a file of its own, so that a command which does not need it never reads it.
 */
async function buildCli() {
  /** @type {import("esbuild").BuildOptions} */
  const commonJs = { ...shared, format: "cjs", outExtension: { ".js": ".cjs" }, banner: {} };
  /** @type {Record<string, string>} */
  const libraries = {};
  /** @param {{ path: string }} imported */
  const setAside = ({ path }) => {
    if (path.startsWith("node:")) return undefined;
    const name = `cli-${path.replaceAll(/\W/g, "-")}`;
    libraries[name] = path;
    return { path: `./${name}.cjs`, external: true };
  };
  const { outputFiles } = await build({
    ...commonJs,
    entryPoints: ["./src/cli/main.ts"],
    plugins: [{ name: "libraries", setup: ({ onResolve }) => onResolve({ filter: /^[^.]/ }, setAside) }],
    write: false,
    supported: { "dynamic-import": false },
    banner: { js: '"use strict";const __url=require("node:url").pathToFileURL(__filename).href;' },
    define: { "import.meta.url": "__url" },
  });
  await build({ ...commonJs, entryPoints: libraries });
  // esbuild escapes what is not ASCII except in comments and patterns, and bin/grigri reads bytes as characters.
  const code = outputFiles
    .map(({ text }) => text)
    .join("")
    .replace(/\P{ASCII}/gu, escaped);
  const cache = `cli-${createHash("sha256").update(code).digest("hex").slice(0, 16)}.cache`;
  const source = `${code}// ${cache}`;
  const { cachedData } = compileFunction(source, ["require", "__filename"], { produceCachedData: true });
  if (cachedData) writeFileSync(join(staging, cache), cachedData);
  writeFileSync(join(staging, "cli.cjs"), source);
}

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
    buildCli(),
    build({ ...shared, entryPoints: { library: "src/library/index.ts" } }),
    // The daemons travel to machines as one file each.
    build({
      ...shared,
      plugins: [lazyYaml],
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
