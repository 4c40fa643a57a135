/** Bootstraps onto an instance of any cloud that has `hosting`. */

import { rmSync } from "node:fs";
import type { Place } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import { newUuid } from "../../base/ports.ts";
import { parseBase } from "../../charm/base.ts";
import { formatConstraints, mergeConstraints, parseConstraints } from "../../charm/constraints.ts";
import type { Config } from "../../charm/definition.ts";
import { Connection } from "../../client/connection.ts";
import { withOwnKeys } from "../../client/own-keys.ts";
import { placeSettings } from "../../clouds/place.ts";
import { openCloud } from "../../clouds/registry.ts";
import type { ControllerFolder, HostingPlan, Manifest } from "../../host/controller-folder.ts";
import { useProxySettings } from "../../host/proxy.ts";
import { SshKeys } from "../../host/ssh-keys.ts";
import { systemRandom } from "../../host/system.ts";
import {
  cloudSettings,
  inheritedFrom,
  layered,
  parseModelConfig,
  proxyVariablesOf,
  unusedOn,
} from "../../model/model-config.ts";
import type { Bootstrapper, BootstrapRequest, Planned } from "../bootstrap-request.ts";
import type { ResolvedCloud } from "../clouds.ts";
import { listenAddressKey } from "../listen-address.ts";
import { type Launch, launchController, nodeForInstance, usualTimeoutMs } from "./launch.ts";
import { examineCloud } from "./preflight.ts";

export function hostedBootstrapper(request: BootstrapRequest, cloud: ResolvedCloud): Bootstrapper {
  const { files, name, reporter } = request;
  if (request.listenAddress) {
    throw new GrigriError("unsupported", `${listenAddressKey} does not apply to a controller on "${cloud.name}"`, {
      hint: "only a local controller needs it; this one listens on every address of its instance",
    });
  }
  const config = modelConfig(cloud, request);
  // As parsed, since a user may write "no" for false.
  const asText = Object.entries(config).map(([key, value]) => [key, `${value}`]);
  const settings = placeSettings(cloud.definition, cloud.region, Object.fromEntries(asText));
  const where = { name: cloud.name, type: cloud.definition.type, settings };
  const credential = cloud.credential?.value ?? null;
  const { constraints, placement } = readMachine(request);
  useProxySettings(() => proxyVariablesOf(config));
  const timeoutMs = request.timeoutMs ?? usualTimeoutMs;

  async function provision(folder: ControllerFolder, manifest: Manifest, plan: HostingPlan): Promise<void> {
    const place: Place = { ...manifest.cloud, credential };
    // A cloud would otherwise take back an instance that fails within its create.
    const opened = openCloud({ ...place, settings: { ...place.settings, "keep-broken": `${request.keepBroken}` } });
    const launch: Launch = {
      ...{ files, cloud: opened, plan, config: modelConfig(cloud, manifest), keepsBroken: request.keepBroken },
      ...{ keys: new SshKeys(folder.path("sshKeys")), ledger: folder.path("database") },
    };
    const node = await nodeForInstance({ files, plan, config }, reporter);
    await launchController(launch, { folder, manifest, place, cloud, reporter, timeoutMs, node });
    reporter.summarize();
  }

  return {
    async preflight() {
      const opened = openCloud({ ...where, credential });
      if (!opened.hosting) throw new GrigriError("unsupported", `cloud "${cloud.name}" cannot hold a controller`);
      const { checks, found } = await examineCloud(opened, {
        ...{ cloud: cloud.name, base: request.base, defaultBase: config["default-base"]?.toString() },
        ...{ constraints: parseConstraints(constraints), settings: cloudSettings(config), placement },
      });
      if (!found) return { checks };
      const plan: HostingPlan = { ...found, constraints, placement, model: newUuid(systemRandom) };
      for (const warning of unusedOn({ ...where, facts: found.facts }, Object.keys(config))) reporter.warn(warning);
      const planned = async (): Promise<Planned> => {
        await nodeForInstance({ files, plan, config }, reporter);
        return {
          cloud: { ...where, settings: { ...settings, identity: found.facts.identity } },
          credential: cloud.credential?.name,
          config: withOwnKeys(request.config, request.modelDefaults, (text) => reporter.warn(text)),
          plan,
        };
      };
      return { checks, plan: planned };
    },

    differences: (earlier) => [
      ...(settings.region === earlier.cloud.settings.region ? [] : ["region"]),
      ...(!request.base || parseBase(request.base) === earlier.plan?.base ? [] : ["--bootstrap-base"]),
      ...(!constraints || constraints === earlier.plan?.constraints ? [] : ["--bootstrap-constraints"]),
      ...(!placement || placement === earlier.plan?.placement ? [] : ["--to"]),
    ],

    async bringUp(folder, manifest) {
      const record = files.controller(name);
      if (record) await new Connection(record, name).call("controller", {});
      else if (manifest.stage === "bootstrapping" && manifest.plan) await provision(folder, manifest, manifest.plan);
      else {
        throw new GrigriError("already-exists", `controller "${name}" exists, but this client has unregistered it`, {
          hint: `choose another name, or first run: grigri kill-controller ${name}`,
        });
      }
      if (manifest.stage !== "bootstrapping") return;
      // The keys are now the controller's alone.
      const ledger = ["-wal", "-shm", ""].map((suffix) => folder.path("database") + suffix);
      for (const path of [folder.path("certificates"), folder.path("vaultKey"), ...ledger])
        rmSync(path, { force: true });
      new SshKeys(folder.path("sshKeys")).forgetHostKey();
      folder.saveManifest({ ...manifest, stage: "ready" });
    },
  };
}

/** Of the `controller` model. */
function modelConfig({ definition }: ResolvedCloud, given: Pick<Manifest, "config" | "modelDefaults">): Config {
  const parsed = [given.modelDefaults ?? {}, given.config].map((settings) => parseModelConfig(settings).config);
  return layered(inheritedFrom(definition), ...parsed);
}

/** A zone is only a constraint. Any other placement names a machine. */
function readMachine(request: BootstrapRequest): { constraints: string; placement: string | undefined } {
  const { placement, modelConstraints = "", constraints = "" } = request;
  if (placement !== undefined && !/^((zone|pool|system-id)=)?\w[\w.-]{0,252}$/.test(placement)) {
    throw new GrigriError("invalid", `cannot put the controller on ${JSON.stringify(placement.slice(0, 80))}`, {
      hint: "give a machine's host name, system-id=ID, zone=NAME or pool=NAME",
    });
  }
  const zone = placement?.startsWith("zone=") ? placement.replace("zone", "zones") : "";
  const layers = [modelConstraints, constraints, zone].map((text) => parseConstraints(text));
  return { constraints: formatConstraints(mergeConstraints(...layers)), placement: zone ? undefined : placement };
}
