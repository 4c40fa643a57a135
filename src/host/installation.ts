import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** A file of the installed package, such as `dist/agent.mjs` or `examples`. */
export function packageFile(path: string): string {
  // Bundled code sits one folder below the root; unbundled, this file sits two below.
  const above = dirname(dirname(fileURLToPath(import.meta.url)));
  return join(existsSync(join(above, "package.json")) ? above : dirname(above), path);
}
