/** The step of a bootstrap between the pre-flight and the settings: the machines get their image, if they need one. */
import { existsSync } from "node:fs";
import type { Check } from "../../base/checks.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import { hostBase } from "../../host/os-release.ts";
import { processModeWarnings } from "./checks.ts";
import { Inventory } from "./inventory.ts";
import { ImageFiles } from "./namespaces/image.ts";
import { findRecipe, makeImage } from "./namespaces/image-maker.ts";
import { lackOf } from "./needs.ts";
import type { Probe } from "./probe.ts";
import type { LocalSettings } from "./settings.ts";

export interface Prepared extends Pick<LocalSettings, "isolation" | "image"> {
  readonly warnings: readonly Check[];
}

/** Falls back to processes if there is no image to be had, unless the user has named one. */
export async function prepareLocal(
  { isolation, image }: Probe,
  cloudFolder: string,
  onStep: (text: string) => void,
): Promise<Prepared> {
  if (isolation === "processes" || !image) return { isolation, warnings: [] };
  const { path, isNamed } = image;
  const files = new ImageFiles(cloudFolder, path);
  const [kept] = files.hasCopy ? new Inventory(cloudFolder).all() : [];
  if (kept) {
    throw new GrigriError(
      "conflict",
      `${kept.name}, which an earlier controller of this name released, needs its image`,
      {
        hint: `give this controller another name, or end that machine and delete ${cloudFolder}`,
      },
    );
  }
  try {
    if (!existsSync(path)) {
      onStep(
        `Making an image of ${hostBase()} for isolated machines, once; GRIGRI_LOCAL_ISOLATION=processes goes without`,
      );
      await makeImage(path, await findRecipe(), (text) => onStep(`Making the image: ${text}`));
    }
    onStep(`Preparing the image ${path}`);
    const adopted = await files.adopt().catch((cause) => {
      throw new GrigriError("invalid", `cannot boot a machine on the image ${path}`, {
        cause,
        detail: describeError(cause),
        hint: isNamed
          ? "GRIGRI_LOCAL_IMAGE must name a root file system with systemd, util-linux and iproute2"
          : "if the file is damaged, delete it, and the next bootstrap makes another",
      });
    });
    return { isolation, image: adopted, warnings: [] };
  } catch (error) {
    if (isNamed) throw error;
    return { isolation: "processes", warnings: processModeWarnings([lackOf(error)]) };
  }
}
