// The command line is built for a quick start: a small core that most commands need, the rest of our code, and each
// library, in files that bin/grigri reads only when they are wanted, each with V8's code cache.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";

/** The core is these, and all that they import statically. The commands are those that scripts run again and again. */
const coreRoots = ["main", "commands/status", "commands/wait", "commands/config"].map((name) => `src/cli/${name}.ts`);
const [core, rest] = ["cli", "cli-rest"];

/** @typedef {import("esbuild").BuildOptions & { absWorkingDir: string, outdir: string }} Options */

/** @param {Options} shared */
export async function buildCli(shared) {
  const root = shared.absWorkingDir;
  const options = /** @satisfies {Options} */ ({
    ...shared,
    format: "cjs",
    write: false,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__url", "performance.now": "__now" },
    banner: {},
  });
  const { metafile } = await build({
    ...options,
    entryPoints: coreRoots.slice(0, 1),
    packages: "external",
    metafile: true,
  });
  const inCore = new Set(coreRoots);
  for (const path of inCore)
    for (const each of metafile.inputs[path]?.imports ?? [])
      if (each.kind === "import-statement" && !each.external) inCore.add(each.path);
  /** @param {string} path */
  const partOf = (path) => (inCore.has(path) ? core : rest);
  const crossing = Object.entries(metafile.inputs).flatMap(([from, { imports }]) =>
    imports.filter(({ path, external }) => !external && partOf(path) !== partOf(from)).map(({ path }) => path),
  );

  /** @type {Record<string, string>} */
  const libraries = {};
  /** A part exports a function for each module that the other imports, so a module still runs once, when first needed. */
  const buildPart = (/** @type {string} */ part) => {
    const offered = [...new Set(crossing)].filter((path) => partOf(path) === part);
    const table = offered.map((path) => `"${path}": () => require("./${path}")`);
    const contents = `module.exports = {${table}}; ${part === core ? `require("./${coreRoots[0]}");` : ""}`;
    /** @param {import("esbuild").OnResolveArgs} imported */
    const leaveToOther = ({ path: given, resolveDir }) => {
      const path = relative(root, resolve(resolveDir, given));
      return partOf(path) === part ? undefined : { path: `./${partOf(path)}.cjs#${path}`, external: true };
    };
    /** @param {{ path: string }} imported */
    const setAside = ({ path }) => {
      if (path.startsWith("node:")) return undefined;
      const name = `cli-${path.replaceAll(/\W/g, "-")}`;
      libraries[name] = path;
      return { path: `./${name}.cjs`, external: true };
    };
    return build({
      ...options,
      stdin: { contents, resolveDir: root },
      plugins: [
        { name: "parts", setup: ({ onResolve }) => onResolve({ filter: /^\./ }, leaveToOther) },
        { name: "libraries", setup: ({ onResolve }) => onResolve({ filter: /^[^.]/ }, setAside) },
      ],
    });
  };
  for (const part of [core, rest]) {
    const { outputFiles } = await buildPart(part);
    save(shared.outdir, part, outputFiles[0]?.text ?? "", part === core);
  }
  const { outputFiles } = await build({ ...options, define: {}, entryPoints: libraries });
  for (const { path, text } of outputFiles) save(shared.outdir, basename(path, ".mjs"), text, false);
}

/** @param {string} text */
const escaped = (text) => text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/**
 * Writes the code as a function, whose last line names its cache. That holds all of the functions inside if `whole`,
 * which pays where most of them will run.
 * @param {string} folder @param {string} name @param {string} text @param {boolean} whole
 */
function save(folder, name, text, whole) {
  const prelude = [
    text.includes("__url") ? 'const __url=require("node:url").pathToFileURL(__filename).href;' : "",
    // The same clock as `performance`, which is slow to load.
    "const __now=()=>process.uptime()*1e3;",
  ].join("");
  // esbuild escapes what is not ASCII except in comments and patterns, and bin/grigri reads bytes as characters.
  const code = `(function(module,exports,require,__filename,__dirname){"use strict";${prelude}${text.replace(/\P{ASCII}/gu, escaped)}})`;
  const cache = `${name}-${createHash("sha256").update(code).digest("hex").slice(0, 16)}.cache`;
  const source = `${code}// ${cache}`;
  if (whole) setFlagsFromString("--no-lazy");
  const script = new Script(source);
  // V8 refuses a cache that was written under other flags.
  setFlagsFromString("--lazy");
  writeFileSync(join(folder, cache), script.createCachedData());
  writeFileSync(join(folder, `${name}.cjs`), source);
}
