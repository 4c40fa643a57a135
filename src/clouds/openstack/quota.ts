/** Says which quota is in the way, how much of it is used, and what to do. */
import { GrigriError } from "../../base/errors.ts";
import { mapValues } from "../../base/records.ts";
import type { Api } from "./api.ts";
import { Rejection } from "./faults.ts";
import { cinderQuotas, neutronQuotas, novaLimits } from "./shapes.ts";

type Counted = "nova" | "neutron" | "cinder";
type Usage = Readonly<Record<string, Readonly<{ used: number; limit: number }> | undefined>>;
/** How many more of each, by the service's own name for the quota. */
export type Needs = Readonly<Record<string, number>>;

const flags: Readonly<Record<string, string>> = {
  port: "ports",
  floatingip: "floating-ips",
  security_group: "secgroups",
  security_group_rule: "secgroup-rules",
};

/** Its own quotas, Keystone's unified limits, and those on metadata and ports. */
const novaOverQuota = /quota exceeded|is over a limit|maximum number of/i;

async function readUsage(api: Api, service: Counted): Promise<Usage> {
  const { project } = await api.session();
  const call = { doing: "read the project's quota", service };
  if (service === "neutron") return api.read("quota", neutronQuotas, { ...call, path: ["quotas", project, "details"] });
  if (service === "cinder") {
    const query = { usage: "true" };
    const quotas = await api.read("quota_set", cinderQuotas, { ...call, path: ["os-quota-sets", project], query });
    return mapValues(quotas, (each) => each && { used: each.in_use, limit: each.limit });
  }
  const { absolute } = await api.read("limits", novaLimits, { ...call, path: ["limits"] });
  const usage = (used: string, limit: string): Usage[string] => ({
    used: absolute[`total${used}Used`] ?? 0,
    limit: absolute[`maxTotal${limit}`] ?? -1,
  });
  // With Keystone's unified limits, one that is not set reads as 0. Nova enforces that only for servers.
  const ifSet = (each: Usage[string]): Usage[string] => (each?.limit === 0 ? undefined : each);
  return {
    instances: usage("Instances", "Instances"),
    cores: ifSet(usage("Cores", "Cores")),
    ram: ifSet(usage("RAM", "RAMSize")),
  };
}

/** Undefined if there is room. Rejects if the cloud does not say: before Pike, Neutron does not. */
export async function shortage(
  api: Api,
  service: Counted,
  needs: Needs,
): Promise<{ message: string; hint: string } | undefined> {
  const usage = await readUsage(api, service);
  const short = Object.entries(needs).flatMap(([name, more]) => {
    const { used = 0, limit = -1 } = usage[name] ?? {};
    return more > 0 && limit >= 0 && used + more > limit ? [{ name: flags[name] ?? name, used, limit, more }] : [];
  });
  if (short.length === 0) return undefined;
  const figures = short.map(({ name, used, limit, more }) => `${name} (${used} of ${limit} used, ${more} more needed)`);
  const raised = short.map(({ name, used, more }) => `--${name} ${used + more}`).join(" ");
  return {
    message: `the project is at its quota of ${figures.join(" and ")}`,
    hint: `free some, or have the cloud's operator raise it: openstack quota set ${raised} ${(await api.session()).project}`,
  };
}

/** For `catch`. Over quota is 403 from Nova, 409 from Neutron and 413 from Cinder, and each has other meanings too. */
export function explainQuota(api: Api, service: Counted, needs: Needs): (error: unknown) => Promise<never> {
  return async (error) => {
    if (!(error instanceof Rejection) || ![403, 409, 413].includes(error.status)) throw error;
    if (!/^over(quota|limit)$/i.test(error.type) && !novaOverQuota.test(error.detail ?? "")) throw error;
    const { message, hint } = (await shortage(api, service, needs).catch(() => undefined)) ?? {
      message: "the project is at a quota",
      hint: `see "openstack quota show --usage"; free some, or have the cloud's operator raise it`,
    };
    throw new GrigriError("cloud-refused", `${error.message}: ${message}`, { detail: error.detail, hint });
  };
}
