/** Who may reach an application, who may reach the cloud, and what the firewall has made of that. */
import { parseCidr } from "../../base/cidr.ts";
import { GrigriError } from "../../base/errors.ts";
import { same, without } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { charmOf } from "../../model/applications.ts";
import { anyone, hasFirewall } from "../../model/firewall.ts";
import { firewallReport } from "../views/firewall.ts";
import { type Edit, edit, findApplication, findModel, type Handlers } from "./operation.ts";
import { warnOfNat } from "./placement.ts";

/** With no endpoints, for all of them; with no networks, to anyone. It replaces what those endpoints had. */
export function expose(change: Edit, name: string, endpoints: readonly string[], cidrs: readonly string[]): void {
  const { model, changes, warnings } = change;
  const application = findApplication(model, name);
  const { definition } = charmOf(model, name);
  const known = [...definition.endpoints.map((endpoint) => endpoint.name), ...definition.extraBindings];
  const unknown = endpoints.find((endpoint) => endpoint !== "" && !known.includes(endpoint));
  if (unknown !== undefined) throw notFound("endpoint", unknown, known);
  const networks = cidrs.length > 0 ? [...new Set(cidrs.map(parseCidr))] : anyone;
  if (!hasFirewall(model) && (cidrs.length > 0 || model.cloud.facts.firewall)) {
    const why = model.cloud.facts.firewall ? "firewall-mode is none" : `cloud "${model.cloud.name}" has no firewall`;
    warnings.push(`${why}, so ${cidrs.length > 0 ? "--to-cidrs keeps nobody out" : "no port is opened on the cloud"}`);
  }
  const exposure = { ...application.exposure };
  for (const endpoint of endpoints.length > 0 ? endpoints : [""]) exposure[endpoint] = networks;
  if (same(exposure, application.exposure)) return;
  model.applications.update(application, { exposed: true, exposure });
  const named = endpoints.filter(Boolean).join(", ");
  changes.push(`Exposed ${named && `${named} of `}"${name}"${cidrs.length > 0 ? ` to ${networks.join(", ")}` : ""}`);
}

export function setTrust({ model, changes, warnings }: Edit, name: string, trusted: boolean): void {
  const application = findApplication(model, name);
  if (application.trusted === trusted) return;
  // As in Juju, the charm hears of it through `config-changed`.
  model.applications.update(application, { trusted, configVersion: application.configVersion + 1 });
  changes.push(
    `"${name}" is ${trusted ? "now" : "no longer"} trusted with the credential of cloud "${model.cloud.name}"`,
  );
  const { facts } = model.world.tables.clouds.need(model.world.controller.cloud);
  if (!trusted && model.cloud.credential)
    warnings.push("its charm may have kept a copy: change the credential to be sure");
  if (trusted && facts.firewall && facts.identity === model.cloud.facts.identity) {
    warnings.push(
      `the controller runs in the same project, so "${name}" could delete the firewall rules that the controller needs to repair any; ` +
        '"grigri doctor --repair" would then bring it back. To avoid that risk, add the model with a credential for a separate project',
    );
  }
}

export const firewallOperations: Handlers<"expose" | "unexpose" | "trust" | "firewall" | "firewall-history"> = {
  expose: (context, params) =>
    edit(context, params, (change) =>
      warnOfNat(change, () => expose(change, params.application, params.endpoints, params.cidrs)),
    ),

  unexpose: (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const application = findApplication(model, params.application);
      const { name, exposure: before } = application;
      if (!application.exposed) return;
      const absent = params.endpoints.find((endpoint) => !Object.hasOwn(before, endpoint));
      if (absent !== undefined) {
        throw new GrigriError("not-found", `endpoint "${absent}" of "${name}" is not exposed by its own name`, {
          hint: `run "grigri unexpose ${name}", then expose the endpoints that should stay open`,
        });
      }
      const exposure = params.endpoints.length > 0 ? without(before, params.endpoints) : {};
      model.applications.update(application, { exposed: Object.keys(exposure).length > 0, exposure });
      changes.push(`Unexposed ${params.endpoints.length > 0 ? `${params.endpoints.join(", ")} of ` : ""}"${name}"`);
    }),

  trust: (context, params) => edit(context, params, (change) => setTrust(change, params.application, params.trusted)),

  async firewall(context, params) {
    const { engine } = context;
    const model = findModel(context, params.model);
    const poller = hasFirewall(model) ? engine.observers.firewall(model) : undefined;
    await poller?.fresh();
    return firewallReport(engine.view(findModel(context, params.model)), poller?.list, poller?.error);
  },

  "firewall-history"(context, params) {
    const { firewallChanges, repairs } = findModel(context, params.model);
    return { changes: firewallChanges.all(), repairs: repairs.all().map(({ subject: _, ...repair }) => repair) };
  },
};
