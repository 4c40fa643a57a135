import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { anyFailed, type Check, check } from "../../base/checks.ts";
import { describeError, GrigriError } from "../../base/errors.ts";
import { checkLocal, localSettings, prepareLocal } from "../../clouds/local/index.ts";
import { type ControllerFolder, hostPort, loopback } from "../../host/controller-folder.ts";
import { readIfPresent } from "../../host/files.ts";
import { unusedOn } from "../../model/model-config.ts";
import { type Bootstrapper, type BootstrapRequest, type Planned, timeoutKey } from "../bootstrap-request.ts";
import { warningsOf } from "../findings.ts";
import { ensureDaemon } from "./daemon.ts";
import { recordOf, refreshAddresses } from "./folder.ts";

export function localBootstrapper(request: BootstrapRequest): Bootstrapper {
  const { files, name, reporter } = request;
  const { base, constraints, placement } = request;
  const needless = (base && "--bootstrap-base") || (constraints && "--bootstrap-constraints") || (placement && "--to");
  if (needless) {
    throw new GrigriError("unsupported", `${needless} does not apply to a local controller`, {
      hint: "it is a process on this host, and has no machine of its own",
    });
  }
  if (request.timeoutMs) reporter.warn(`${timeoutKey} has no effect: a local controller waits for no instance`);
  const unusedWith = (isolation: string): string[] => {
    const cloud = { name: "local", type: "local", facts: { isolated: isolation === "namespaces" } };
    return unusedOn(cloud, Object.keys({ ...request.modelDefaults, ...request.config }));
  };
  return {
    async preflight() {
      const data = resolve(files.folder);
      const [{ probe, checks: ofHost }, port] = await Promise.all([
        checkLocal(data),
        request.apiPort === null ? [] : [await checkPort(request.apiPort)],
      ]);
      const checks = [...ofHost, ...port];
      const unused = unusedWith(probe.isolation);
      for (const warning of unused) reporter.warn(warning);
      const plan = async (folder: ControllerFolder): Promise<Planned> => {
        const [cloud, socketFolder] = [folder.path("machines"), folder.path("socketFolder")];
        const { warnings, ...mode } = await prepareLocal(probe, cloud, (text) => reporter.step(text));
        const nowUnused = unusedWith(mode.isolation).filter((warning) => !unused.includes(warning));
        for (const warning of [...warningsOf(warnings), ...nowUnused]) reporter.warn(warning);
        const settings = localSettings({ ...mode, folder: cloud, socketFolder, hide: [data] });
        return { cloud: { name: "local", type: "local", settings } };
      };
      return anyFailed(checks) ? { checks } : { checks, plan };
    },
    differences: () => [],
    async bringUp(folder, manifest) {
      const isNew = manifest.stage === "bootstrapping";
      if (isNew) mkdirSync(folder.path("socketFolder"), { recursive: true, mode: 0o700 });
      if (manifest.parked) folder.saveManifest({ ...manifest, parked: false });
      const port = await ensureDaemon(folder, reporter).catch((error) => {
        if (isNew) reporter.keep("controller", { log: readIfPresent(folder.path("output")) ?? "" });
        throw error;
      });
      if (files.controller(name)) refreshAddresses(files, name, port);
      else files.saveController(name, recordOf({ folder, manifest }, port));
      if (isNew) folder.saveManifest({ ...manifest, stage: "ready", parked: false });
    },
  };
}

function checkPort(port: number): Promise<Check> {
  const address = hostPort(loopback, port);
  return check("network", async () => {
    const server = createServer().listen(port, loopback);
    try {
      await once(server, "listening");
      return `${address} is free`;
    } catch (error) {
      const hint = "api-port names this port: stop the program that listens there, or choose another";
      return { result: "failed", message: `cannot listen on ${address}`, detail: describeError(error), hint };
    } finally {
      server.close();
    }
  });
}
