import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import { localSettings, probeLocal } from "../../clouds/local/index.ts";
import { type Bootstrapper, type BootstrapRequest, sshTimeoutKey } from "../bootstrap-request.ts";
import { ensureDaemon } from "./daemon.ts";
import { recordOf, refreshAddresses } from "./folder.ts";

export function localBootstrapper(request: BootstrapRequest): Bootstrapper {
  const { files, name, reporter } = request;
  const needless = (request.base && "--bootstrap-base") || (request.constraints && "--bootstrap-constraints");
  if (needless) {
    throw new GrigriError("unsupported", `${needless} does not apply to a local controller`, {
      hint: "it is a process on this host, and has no machine of its own",
    });
  }
  if (request.sshTimeoutMs) reporter.warn(`${sshTimeoutKey} has no effect: a local controller needs no SSH`);
  return {
    async plan(folder) {
      const { isolation, notes } = await probeLocal(folder.root);
      for (const note of notes) reporter.warn(note);
      const settings = localSettings({
        folder: folder.path("machines"),
        socketFolder: folder.path("socketFolder"),
        isolation,
        hide: [resolve(files.folder)],
      });
      return { cloud: { name: "local", type: "local", settings } };
    },
    differences: () => [],
    async bringUp(folder, manifest) {
      const isNew = manifest.stage === "bootstrapping";
      if (isNew) mkdirSync(folder.path("socketFolder"), { recursive: true, mode: 0o700 });
      if (manifest.parked) folder.saveManifest({ ...manifest, parked: false });
      const port = await ensureDaemon(folder, reporter);
      if (files.controller(name)) refreshAddresses(files, name, port);
      else files.saveController(name, recordOf({ folder, manifest }, port));
      if (isNew) folder.saveManifest({ ...manifest, stage: "ready", parked: false });
    },
  };
}
