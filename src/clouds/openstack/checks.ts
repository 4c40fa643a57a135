/** The pre-flight of a project. It makes the choices that a create would, each apart, so that no fault hides another. */
import { anyFailed, type Check, cannotTell, check } from "../../base/checks.ts";
import type { Place } from "../../base/cloud-definition.ts";
import { hasCode } from "../../base/errors.ts";
import type { Trace } from "../cloud.ts";
import { reachChecks } from "../reach-checks.ts";
import { trustOf } from "../transport.ts";
import type { Api } from "./api.ts";
import { needsDisk } from "./faults.ts";
import { chooseFlavor } from "./flavors.ts";
import { chooseImage, chooseZone, listFlavors, novaNeeds, type Wanted } from "./launch.ts";
import { chooseNetworks } from "./networks.ts";
import { type Needs, shortage } from "./quota.ts";
import type { FlavorRecord } from "./shapes.ts";

interface Project {
  readonly api: Api;
  readonly place: Place;
  readonly trace: Trace | undefined;
}

export async function checkProject(project: Project, wanted: Wanted, architecture: string): Promise<Check[]> {
  const { api, place, trace } = project;
  const { endpoint: url = "" } = place.settings;
  const login = logIn(api);
  const rest = login.then(({ result }) => (result === "ok" ? checkChoices(api, wanted, architecture) : []));
  const reach = await reachChecks({ url, ...trustOf(place.settings), trace });
  if (anyFailed(reach)) return reach;
  const credential = await login;
  return [...reach.filter(({ name }) => name !== credential.name), credential, ...(await rest)];
}

/** Something else may answer at the endpoint, and then the credential is not at fault. */
async function logIn(api: Api): Promise<Check> {
  const session = api.session();
  const isKeystone = await session.then(
    () => true,
    (error) => !hasCode(error, "unreachable", "unavailable", "timeout"),
  );
  return check(isKeystone ? "credential" : "endpoint", async () => `it logs in to project ${(await session).project}`);
}

function checkChoices(api: Api, wanted: Wanted, architecture: string): Promise<Check[]> {
  const { base, constraints, settings = {} } = wanted;
  const isPublic = constraints["allocate-public-ip"] === true;
  const image = chooseImage(api, wanted, architecture);
  const flavor = Promise.all([listFlavors(api), image.catch(() => ({}))]).then(([flavors, minima]) =>
    chooseFlavor(flavors, constraints, minima),
  );
  const needs = flavor.then(
    (flavor) => novaNeeds({ flavor }),
    () => ({ instances: 1 }),
  );
  const networks = chooseNetworks(api, settings, isPublic);
  return Promise.all([
    check("image", () => image.then(({ name, id }) => `${name ?? id}, for ${base}`)),
    check("flavor", () => flavor.then(checkFlavor)),
    ...(constraints.zones?.length ? [check("zone", async () => `${await chooseZone(api, wanted)}`)] : []),
    check("quota", async () => checkQuota(api, await needs, { port: 1, floatingip: Number(isPublic) })),
    check("network", () =>
      networks.then(
        ({ inner, external }) => `${inner.name}${external ? `, and a floating IP on ${external.name}` : ""}`,
      ),
    ),
  ]);
}

function checkFlavor({ name, disk }: FlavorRecord): string | Omit<Check, "name"> {
  if (disk > 0) return name;
  const message = `${name} has no disk, and most clouds boot such a flavor only from a volume`;
  return { result: "warning", message, hint: needsDisk };
}

async function checkQuota(api: Api, nova: Needs, neutron: Needs): Promise<string | Omit<Check, "name">> {
  const reads = await Promise.allSettled([shortage(api, "nova", nova), shortage(api, "neutron", neutron)]);
  const short = reads.flatMap((read) => (read.status === "fulfilled" ? (read.value ?? []) : []));
  const all = (key: "message" | "hint"): string => short.map((each) => each[key]).join("; ");
  if (short.length > 0) return { result: "failed", message: all("message"), hint: all("hint") };
  const unread = reads.find((read): read is PromiseRejectedResult => read.status === "rejected");
  return unread ? cannotTell(unread.reason) : "the project has room for one more server";
}
