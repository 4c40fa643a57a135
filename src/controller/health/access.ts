/** Doctor's topics that concern being let in: by clouds, and by whoever checks a certificate. */
import { describeError, GrigriError, hasCode } from "../../base/errors.ts";
import { certificateTopic, type Expiry, type Finding, type HostHealth, type Topic } from "../../base/health.ts";
import { expiryOf } from "../../host/health.ts";
import type { CloudRow } from "../../model/entities.ts";
import { setting } from "../../model/model-config.ts";
import { rotationFindings } from "../authority/status.ts";
import type { Context } from "../context.ts";
import { inTime } from "./patience.ts";

export async function credentialTopic({ world, engine, ports }: Context): Promise<Topic> {
  const clouds = world.tables.clouds.all();
  const tryCloud = async ({ id, name, credential }: CloudRow): Promise<Finding[]> => {
    try {
      await inTime(ports.clock, engine.observers.cloud(id).list(world.controller.uuid));
      return [];
    } catch (error) {
      const [reason, hint] = [describeError(error), error instanceof GrigriError ? error.hint : undefined];
      if (credential === null || !hasCode(error, "unauthorized"))
        return [
          { kind: "cloud", subject: `cloud "${name}"`, reason, next: hint ?? "check the cloud and its credential" },
        ];
      const next = `${hint ? `${hint}; ` : ""}"grigri update-credential ${name} ${credential}" gives the controller a new one`;
      return [{ kind: "credential", subject: `credential "${credential}" of cloud "${name}"`, reason, next }];
    }
  };
  const findings = (await Promise.all(clouds.map(tryCloud))).flat();
  const names = [...new Set(clouds.map(({ name }) => name))];
  return { name: "credentials", well: `accepted by ${names.join(", ")}`, findings };
}

/** The controller's own, and those that users have given it. */
export function certificatesTopic(context: Context, { certificates }: HostHealth): Topic {
  const { world, ports } = context;
  const ofCredentials = world.tables.credentials.all().flatMap(({ cloud, name, sealed }) => {
    const subject = `the certificate of credential "${name}" of cloud "${cloud}"`;
    const read = (): string => JSON.parse(ports.vault.open(sealed))["client-cert"];
    return expiries(subject, read, `make a new one, and run "grigri update-credential ${cloud} ${name}"`);
  });
  const ofSyslog = world.tables.models
    .all()
    .filter((row) => setting(row, "logforward-enabled"))
    .flatMap((row) =>
      (["syslog-ca-cert", "syslog-client-cert"] as const).flatMap((key) => {
        const fix = `set a new one with "grigri model-config -m ${row.name}"`;
        return expiries(`${key} of model "${row.name}"`, () => setting(row, key), fix);
      }),
    );
  const all = typeof certificates === "string" ? certificates : [...certificates, ...ofCredentials, ...ofSyslog];
  const topic = certificateTopic(all, ports.clock.now());
  return { ...topic, findings: [...topic.findings, ...rotationFindings(context)] };
}

/** One that cannot be read is reported by the topic that uses it. */
function expiries(subject: string, read: () => string, fix: string): Expiry[] {
  try {
    return [expiryOf(subject, read(), fix)];
  } catch {
    return [];
  }
}
