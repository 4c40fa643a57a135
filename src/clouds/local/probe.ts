/** Decides how this host can run machines, by trying. */
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import { cachedImage } from "./namespaces/image-maker.ts";
import { rehearse, tryEnclosure } from "./namespaces/trial.ts";
import { isolationLacks, type Lack, type Lower, outboundLacks } from "./needs.ts";
import type { LocalSettings } from "./settings.ts";
import { isRootless } from "./user-namespace.ts";

export interface Probe {
  readonly isolation: LocalSettings["isolation"];
  /** What namespace machines would lie over in place of the host's root. Unless the user named it, it may not exist. */
  readonly image?: Readonly<{ path: string; isNamed: boolean }> | undefined;
  /** All that stands in the way of namespaces. */
  readonly obstacles: readonly Lack[];
  /** All that stands in the way of their outbound network. */
  readonly outbound: readonly Lack[];
}

/**
 * `folder` exists, and is on the disk that will hold the machines: not every file system can carry an overlay. It
 * makes no image, and downloads nothing.
 */
export async function probeLocal(folder = "/var/tmp", dataFolder = folder): Promise<Probe> {
  const ruledOut = findRuledOut();
  if (ruledOut) return { isolation: "processes", obstacles: [ruledOut], outbound: [] };
  const image = namedImage() ?? (isRootless() ? { path: cachedImage(dataFolder), isNamed: false } : undefined);
  const lower: Lower = !image ? "host" : existsSync(image.path) ? "image" : "image to be made";
  const obstacles = await isolationLacks(lower);
  if (obstacles.length === 0) {
    await (image ? rehearse(folder) : tryEnclosure(folder)).catch((error) => obstacles.push(trialFailure(error)));
  }
  return { isolation: obstacles.length > 0 ? "processes" : "namespaces", image, obstacles, outbound: outboundLacks() };
}

function findRuledOut(): Lack | undefined {
  const forced = process.env.GRIGRI_LOCAL_ISOLATION;
  if (forced === "processes") {
    const unused = process.env.GRIGRI_LOCAL_IMAGE ? ", so GRIGRI_LOCAL_IMAGE has no effect" : "";
    return { message: `GRIGRI_LOCAL_ISOLATION asks for processes${unused}`, hint: "unset it for isolated machines" };
  }
  if (forced) {
    throw new GrigriError("invalid", `GRIGRI_LOCAL_ISOLATION cannot be ${JSON.stringify(forced)}`, {
      hint: 'set it to "processes", or unset it to get namespaces where the host allows them',
    });
  }
  if (process.platform === "linux") return undefined;
  return { message: "only Linux has namespaces", hint: "use a Linux VM for isolated machines" };
}

function namedImage(): Probe["image"] {
  if (!process.env.GRIGRI_LOCAL_IMAGE) return undefined;
  const path = resolve(process.env.GRIGRI_LOCAL_IMAGE);
  const refusal = (cause: string): GrigriError =>
    new GrigriError("invalid", `GRIGRI_LOCAL_IMAGE names ${JSON.stringify(path)}, which ${cause}`, {
      hint: "name a tarball of a root file system, or unset it",
    });
  if (!existsSync(path)) throw refusal("does not exist");
  const stats = statSync(path);
  if (!stats.isFile() && !stats.isDirectory()) throw refusal("is neither a file nor a folder");
  if (stats.isDirectory() && stats.uid !== process.getuid?.()) throw refusal("is a folder of another user's");
  return { path, isNamed: true };
}

export function trialFailure(error: unknown): Lack {
  const detail = describeError(error).replaceAll(/\s+/g, " ");
  // Both kinds of trial say so in these words.
  if (detail.includes("this Node.js")) {
    const message = "this Node.js needs files beside it, which a machine does not have";
    return { message, detail, hint: "for isolated machines, use a build from nodejs.org" };
  }
  const hint = "for isolated machines, keep GRIGRI_DATA on a local disk, and use a VM or a privileged container";
  return { message: "namespaces do not work here", detail, hint };
}
