/** @type {import("esbuild").BuildOptions} */
export const bundling = {
  bundle: true,
  platform: "node",
  target: "node20",
  format: "esm",
  outExtension: { ".js": ".mjs" },
  loader: { ".sh": "text", ".pl": "text" },
  external: ["@photostructure/sqlite", "bufferutil", "utf-8-validate"],
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: { js: 'import{createRequire as __require_}from"node:module";const require=__require_(import.meta.url);' },
  logLevel: "warning",
};
