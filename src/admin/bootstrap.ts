import { GrigriError } from "../base/errors.ts";
import { own, type Strings } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import type { ClientFiles } from "../client/files.ts";
import { type BootstrapRequest, checkControllerName, parseBootstrapConfig } from "./bootstrap-request.ts";
import { bootstrapLocal } from "./local/bootstrap.ts";
import type { Reporter } from "./reporter.ts";

/** One line for each cloud that can hold a controller. */
const bootstrappers: Readonly<Record<string, (request: BootstrapRequest) => Promise<{ created: boolean }>>> = {
  local: bootstrapLocal,
};

const oldestNode = { major: 20, minor: 10 };

/**
 * Makes a controller and saves it in the client files, or finishes making it. `created` is false if this very
 * controller was there already; it then runs.
 */
export async function bootstrap(options: {
  files: ClientFiles;
  cloud: string;
  name: string;
  config: Strings;
  reporter: Reporter;
}): Promise<{ created: boolean }> {
  const { files, cloud, name, reporter } = options;
  const bootstrapper = own(bootstrappers, cloud);
  if (!bootstrapper) throw notFound("cloud", cloud, Object.keys(bootstrappers));
  checkNode();
  checkControllerName(name);
  const { warnings, ...settings } = parseBootstrapConfig(options.config);
  for (const warning of warnings) reporter.warn(warning);
  return bootstrapper({ files, name, reporter, ...settings });
}

function checkNode(): void {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > oldestNode.major || (major === oldestNode.major && minor >= oldestNode.minor)) return;
  throw new GrigriError("unsupported", `cannot bootstrap with Node.js ${process.versions.node}`, {
    hint: `install Node.js ${oldestNode.major}.${oldestNode.minor} or newer`,
  });
}
