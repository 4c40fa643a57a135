/** Turns a cloud's name, a region and a credential into the one place that a model lives in. */

import type { Credential, Place } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { type Strings, same, without } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import type { Config } from "../charm/definition.ts";
import { placeSettings } from "../clouds/place.ts";
import type { CloudRow, CredentialRow, DefinitionRow } from "../model/entities.ts";
import { credentialKey, type World } from "../model/world.ts";
import { machineAddresses } from "./agents/seed.ts";
import type { Context } from "./context.ts";
import { inTurn, writeNote } from "./note.ts";
import type { ControllerPorts } from "./ports.ts";

type Needs = Pick<Context, "world" | "ports">;

export function placeOf({ world, ports }: Needs, cloud: Omit<CloudRow, "facts" | "id">): Place {
  const stored =
    cloud.credential === null ? undefined : world.tables.credentials.need(credentialKey(cloud.name, cloud.credential));
  const { name, type, settings } = cloud;
  return { name, type, settings, credential: stored ? JSON.parse(ports.vault.open(stored.sealed)) : null };
}

export function credentialRow(
  { vault }: ControllerPorts,
  cloud: string,
  name: string,
  value: Credential,
): CredentialRow {
  return { cloud, name, authType: value["auth-type"] ?? "empty", sealed: vault.seal(JSON.stringify(value)) };
}

export function findDefinition({ tables }: World, name: string): DefinitionRow {
  const row = tables.definitions.get(name) ?? (name === "lxd" ? tables.definitions.get("localhost") : undefined);
  if (!row) throw notFound("cloud", name, tables.definitions.keys());
  return row;
}

export type PlaceRequest = Readonly<{ cloud?: string | undefined; credential?: string | undefined; config: Config }>;

/** Finds the place, or checks and notes a new one, and calls `use` with its row, which a new place does not have yet. */
export async function onPlace<T>(context: Context, request: PlaceRequest, use: (cloud: CloudRow) => T): Promise<T> {
  const { world, ports } = context;
  const wanted = choosePlace(world, request);
  const existing = (): CloudRow | undefined =>
    world.tables.clouds
      .where("name", wanted.name)
      .find(
        (cloud) =>
          cloud.credential === wanted.credential && same(without(cloud.settings, ["identity"]), wanted.settings),
      );
  const known = existing();
  if (known) {
    requireRoute(context, known);
    return use(known);
  }
  const facts = await ports.openCloud(placeOf(context, wanted)).describe();
  requireRoute(context, { ...wanted, facts });
  await ports.prepareRuntime(facts.architecture, request.config);
  return inTurn(world, async () => {
    let id = wanted.name;
    for (let number = 2; world.tables.clouds.get(id); number++) id = `${wanted.name}#${number}`;
    const cloud = existing() ?? { ...wanted, id, settings: { ...wanted.settings, identity: facts.identity }, facts };
    await writeNote(context, { place: cloud });
    // Either may have been removed meanwhile.
    choosePlace(world, { ...request, credential: cloud.credential ?? undefined });
    return use(cloud);
  });
}

function choosePlace(world: World, request: PlaceRequest): Omit<CloudRow, "facts" | "id"> {
  const home = world.tables.clouds.need(world.controller.cloud);
  const [cloudName = home.name, region] = request.cloud?.split("/") ?? [];
  const { name, definition } = findDefinition(world, cloudName);
  if (definition.type === "local") return { ...home, settings: without(home.settings, ["identity"]) };
  const atHome = name === home.name;
  const config: Strings = Object.fromEntries(
    Object.entries(request.config).map(([key, value]) => [key, String(value)]),
  );
  const settings = placeSettings(definition, region ?? (atHome ? home.settings.region : undefined), config);
  const stored = world.tables.credentials.where("cloud", name).map((credential) => credential.name);
  if (request.credential !== undefined && !stored.includes(request.credential))
    throw notFound("credential", request.credential, stored);
  if (request.credential === undefined && !atHome && stored.length > 1) {
    throw new GrigriError("invalid", `cloud "${name}" has several credentials`, {
      hint: `add --credential with one of: ${stored.join(", ")}`,
    });
  }
  const credential = request.credential ?? (atHome ? home.credential : stored[0]) ?? null;
  // From its own instance a controller may reach its cloud by another way than the client did.
  const ownWay =
    atHome && settings.region === home.settings.region
      ? { ...without(home.settings, ["identity"]), ...settings, endpoint: home.settings.endpoint ?? "" }
      : settings;
  return { name, type: definition.type, credential, settings: ownWay };
}

function requireRoute({ ports }: Needs, cloud: Pick<CloudRow, "name" | "type" | "facts">): void {
  if (machineAddresses(ports, cloud).length > 0) return;
  const address = cloud.facts.hostAddress ?? "ADDRESS";
  throw new GrigriError(
    "conflict",
    `machines on cloud "${cloud.name}" could not reach this controller, which listens only on loopback`,
    {
      hint: `run "grigri controller-config api-listen-address=${address}", giving an address of this host that they can reach`,
    },
  );
}
