/** What a bug report needs from the controller, with every secret that the controller knows taken out. */

import { describeError } from "../../base/errors.ts";
import type { Finding, HostHealth } from "../../base/health.ts";
import { credentialSecrets, passwordsIn, redact, textsIn } from "../../base/redaction.ts";
import { grigriVersion } from "../../base/version.ts";
import type { Config } from "../../charm/definition.ts";
import { relationKey } from "../../model/relations.ts";
import type { Model } from "../../model/world.ts";
import type { Section } from "../../protocol/health.ts";
import type { Context } from "../context.ts";
import { clientKeyOf } from "../log-settings.ts";
import { openContent } from "../sealed-secrets.ts";
import { workloadStatus } from "../views/workload.ts";

const logLines = { eachModel: 300, all: 3000 };
/** Charms' own data is mostly not secret, and its short values are words such as `ready`. */
const shortestCharmDatum = 8;
const freeTextSettings = ["cloudinit-userdata", "extra-info", "snap-store-assertions"];

export async function gatherReport(
  context: Context,
  host: HostHealth | undefined,
  findings: readonly Finding[],
): Promise<{ findings: Finding[]; sections: Section[] }> {
  const models = context.world.models();
  const backlog = Math.min(logLines.eachModel, Math.ceil(logLines.all / models.length));
  const sections: Section[] = [{ title: "The controller's output", lines: host?.output ?? [] }];
  // Before the logs are read and after, since a secret may go or come meanwhile.
  const secrets = secretsOf(context);
  for (const model of models) {
    const { name } = model.row;
    sections.push({ title: `Status of model "${name}"`, lines: statusLines(context, model) });
    sections.push({ title: `Log of model "${name}"`, lines: await recentLog(context, model, backlog) });
  }
  const texts = [
    ...findings.flatMap(({ subject, reason, next = "" }) => [subject, reason, next]),
    ...sections.flatMap(({ lines }) => lines),
  ];
  const clean = redact(texts, [...secrets, ...secretsOf(context)]).values();
  const take = (): string => clean.next().value ?? "";
  const versions = [`grigri ${grigriVersion}, Node ${process.version}, ${process.platform} ${process.arch}`];
  return {
    findings: findings.map(({ kind }) => ({ kind, subject: take(), reason: take(), next: take() || undefined })),
    sections: [
      { title: "The controller's versions", lines: versions },
      ...sections.map(({ title, lines }) => ({ title, lines: lines.map(take) })),
    ],
  };
}

/** Settings are named, without their values. */
function statusLines({ engine }: Context, model: Model): string[] {
  const view = engine.view(model);
  const named = (config: Config): string => Object.keys(config).join(" ") || "none";
  return [
    `${model.row.teardown ? "dying" : "alive"}, on a ${model.cloud.type} cloud; settings: ${named(model.row.config)}`,
    ...model.applications.all().map(({ name, life, base, charm, charmRevision, config }) => {
      const charmName = model.charms.need(charm).definition.name;
      return `application ${name}: ${life}, charm ${charmName} revision ${charmRevision} on ${base}; settings: ${named(config)}`;
    }),
    ...model.units.all().map((unit) => {
      const { status, message } = workloadStatus(model, unit);
      return `unit ${unit.name}: ${unit.life}, on machine ${unit.machine}, ${status}${message && `: ${message}`}`;
    }),
    ...model.machines.all().map(({ id, life, base, instance }) => {
      const agent = view.awaySince(id) === null ? "connected" : "away";
      return `machine ${id}: ${life}, ${base}, instance ${instance ?? "pending"}, agent ${agent}`;
    }),
    ...model.relations.all().map((relation) => `relation ${relationKey(relation)}: ${relation.life}`),
  ];
}

async function recentLog({ ports }: Context, { row }: Model, backlog: number): Promise<string[]> {
  const lines: string[] = [];
  try {
    const query = { model: row.uuid, backlog, follow: false };
    for await (const entries of ports.logs.read(query, new AbortController().signal)) {
      for (const { time, entity, level, module, message } of entries)
        lines.push(`${new Date(time).toJSON()} ${entity} ${level} ${module} ${message}`);
    }
  } catch (error) {
    lines.push(describeError(error));
  }
  return lines;
}

function secretsOf({ world, ports: { vault } }: Context): string[] {
  const { credentials, definitions, defaults } = world.tables;
  const configs = [
    world.controller.modelDefaults,
    ...defaults.all().map(({ config }) => config),
    ...definitions.all().map(({ definition }) => definition.config),
    ...world.models().map(({ row }) => row.config),
  ];
  const ofConfig = (config: Config): string[] => [
    clientKeyOf(vault, config),
    ...textsIn(config).flatMap(passwordsIn),
    ...textsIn(freeTextSettings.map((key) => config[key])),
  ];
  const ofModel = (model: Model): string[] => [
    ...model.secretRevisions
      .all()
      .flatMap(({ secret, sealed }) => Object.values(openContent(vault, model, secret, sealed)))
      .flatMap((encoded) => [encoded, ...textsIn(Buffer.from(encoded, "base64").toString())]),
    ...textsIn(model.applications.all().map(({ config }) => config)),
    ...textsIn([
      model.applications.all().map(({ leaderSettings }) => leaderSettings),
      [...model.bags.all(), ...model.unitStates.all()].map(({ data }) => data),
      model.operations.all().map(({ params }) => params),
      model.tasks.all().map(({ results }) => results),
    ]).filter(({ length }) => length >= shortestCharmDatum),
  ];
  return [
    ...credentials.all().flatMap(({ sealed }) => credentialSecrets(JSON.parse(vault.open(sealed)))),
    ...configs.flatMap(ofConfig),
    ...world.models().flatMap(ofModel),
  ];
}
