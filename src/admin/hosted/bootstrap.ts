/** Bootstraps onto an instance of any cloud that has `hosting`. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Place } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import type { CloudFacts } from "../../base/instances.ts";
import { newUuid } from "../../base/ports.ts";
import { own } from "../../base/records.ts";
import { chooseBase, parseBase } from "../../charm/base.ts";
import { formatConstraints, parseConstraints } from "../../charm/constraints.ts";
import { Connection } from "../../client/connection.ts";
import { placeSettings } from "../../clouds/place.ts";
import { openCloud } from "../../clouds/registry.ts";
import { provisionController } from "../../engine/provision.ts";
import type { ControllerFolder, HostingPlan, Manifest } from "../../host/controller-folder.ts";
import { mirrorVariable, nodeFor } from "../../host/runtime-node.ts";
import { checkSshClient, SshKeys } from "../../host/ssh-keys.ts";
import { systemClock, systemRandom } from "../../host/system.ts";
import { checkAgentRunsOn } from "../../model/agent-platform.ts";
import { inheritedFrom, parseModelConfig } from "../../model/model-config.ts";
import { defaultApiPort } from "../../protocol/wire.ts";
import { openJournal } from "../../store/sqlite-journal.ts";
import { type Bootstrapper, type BootstrapRequest, sshTimeoutKey } from "../bootstrap-request.ts";
import type { ResolvedCloud } from "../clouds.ts";
import { listenAddressKey } from "../listen-address.ts";
import { withBootLog } from "./boot-log.ts";
import { installController } from "./install.ts";
import { needsSsh } from "./shell.ts";

/** For an instance to run and have an address. It may begin with the download of an image. */
const provisionMs = 1_200_000;
const usualSshTimeoutMs = 1_200_000;

export function hostedBootstrapper(request: BootstrapRequest, cloud: ResolvedCloud): Bootstrapper {
  const { files, name, reporter } = request;
  if (request.listenAddress) {
    throw new GrigriError("unsupported", `${listenAddressKey} does not apply to a controller on "${cloud.name}"`, {
      hint: "only a local controller needs it; this one listens on every address of its instance",
    });
  }
  const modelSettings = { ...request.modelDefaults, ...request.config };
  const settings = placeSettings(cloud.definition, cloud.region, modelSettings);
  const where = { name: cloud.name, type: cloud.definition.type, settings };
  const credential = cloud.credential?.value ?? null;
  const constraints = formatConstraints(parseConstraints(request.constraints ?? ""));
  const node = ({ architecture }: CloudFacts): Promise<string> =>
    nodeFor(architecture, {
      cache: join(files.folder, "cache"),
      mirror: process.env[mirrorVariable],
      onDownload: (url) => reporter.step(`Downloading ${url}`),
    });

  async function provision(folder: ControllerFolder, manifest: Manifest, plan: HostingPlan): Promise<void> {
    const place: Place = { ...manifest.cloud, credential };
    const opened = openCloud(place);
    const keys = new SshKeys(folder.path("sshKeys"));
    // They are on disk before the create, so that a resumed bootstrap can log in to the same instance.
    if (needsSsh(opened)) await keys.create();
    const script = needsSsh(opened) ? keys.script() : "";
    const ssh = { keys, timeoutMs: request.sshTimeoutMs ?? usualSshTimeoutMs };
    const parts = { folder, manifest, place, cloud, reporter, ssh, node: await node(plan.facts) };
    const journal = openJournal(folder.path("database"));
    try {
      await provisionController({
        ...{ journal, clock: systemClock(), random: systemRandom, openCloud, place, timeoutMs: provisionMs },
        ...{ controller: manifest.uuid, model: plan.model, facts: plan.facts },
        ...{ base: plan.base, constraints: plan.constraints, apiPort: manifest.apiPort ?? defaultApiPort },
        config: {
          ...inheritedFrom(cloud.definition),
          ...parseModelConfig({ ...manifest.modelDefaults, ...manifest.config }).config,
        },
        progress: (unmet) => reporter.progress({ unmet, total: unmet.length }),
        install: async (instance) => files.saveController(name, await installController(parts, instance)),
        script,
      });
    } catch (error) {
      throw await withBootLog(error, opened, manifest.uuid);
    } finally {
      await journal.close();
    }
  }

  return {
    async plan() {
      reporter.step(`Checking cloud "${cloud.name}"`);
      const opened = openCloud({ ...where, credential });
      if (!opened.hosting) throw new GrigriError("unsupported", `cloud "${cloud.name}" cannot hold a controller`);
      if (needsSsh(opened)) await checkSshClient();
      else if (request.sshTimeoutMs)
        reporter.warn(`${sshTimeoutKey} has no effect: cloud "${cloud.name}" needs no SSH`);
      const facts = await opened.describe();
      const modelDefault = own({ ...cloud.definition.config, ...modelSettings }, "default-base");
      const base = chooseBase(undefined, request.base, { ...facts, cloud: cloud.name, modelDefault, force: false });
      checkAgentRunsOn(base);
      checkConstraints(request, cloud.name, facts);
      const wanted = { base, constraints: parseConstraints(constraints) };
      await opened.preflight?.({ ...wanted, settings: { ...cloud.definition.config, ...modelSettings } });
      await node(facts);
      return {
        cloud: { ...where, settings: { ...settings, identity: facts.identity } },
        credential: cloud.credential?.name,
        plan: { facts, base, constraints, model: newUuid(systemRandom) },
      };
    },

    differences: (earlier) => [
      ...(settings.region === earlier.cloud.settings.region ? [] : ["region"]),
      ...(!request.base || parseBase(request.base) === earlier.plan?.base ? [] : ["--bootstrap-base"]),
      ...(!constraints || constraints === earlier.plan?.constraints ? [] : ["--bootstrap-constraints"]),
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

function checkConstraints({ constraints = "", reporter }: BootstrapRequest, cloud: string, facts: CloudFacts): void {
  const { arch, ...others } = parseConstraints(constraints);
  if (arch && arch !== facts.architecture) {
    throw new GrigriError("unsupported", `cannot have arch=${arch}: cloud "${cloud}" runs ${facts.architecture}`);
  }
  const ignored = Object.keys(others).filter((key) => !facts.constraints.includes(key));
  if (ignored.length > 0) reporter.warn(`cloud "${cloud}" ignores these constraints: ${ignored.join(", ")}`);
}
