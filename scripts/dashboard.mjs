// Bundles src/dashboard/ for browsers, in the form that the controller's one file carries.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

export async function packDashboard() {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL("../src/dashboard", import.meta.url)),
    entryPoints: ["index.html", "icon.svg", "main.tsx", "main.css"],
    loader: { ".html": "copy", ".svg": "copy" },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    outdir: "page",
    write: false,
    logLevel: "warning",
  });
  const files = Object.fromEntries(
    outputFiles.map(({ path, contents }) => [basename(path), gzipSync(contents, { level: 9 }).toString("base64")]),
  );
  const hash = createHash("sha256").update(JSON.stringify(files)).digest("hex").slice(0, 16);
  return JSON.stringify({ build: hash, files });
}
