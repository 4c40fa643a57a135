/** The clouds and credentials that the controller knows. */

import { accessLimits } from "../../base/access.ts";
import { GrigriError } from "../../base/errors.ts";
import { same, without } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { placeSettings } from "../../clouds/place.ts";
import { forgetTheGone, has, isSuperuser, mayUseCredential, onCloud, onModel } from "../../model/access.ts";
import type { CloudRow, CredentialRow } from "../../model/entities.ts";
import { inheritedFrom } from "../../model/model-config.ts";
import { credentialKey, type World } from "../../model/world.ts";
import { denied } from "../access/authorize.ts";
import { notePlaces } from "../note.ts";
import { credentialRow, findDefinition, placeOf } from "../places.ts";
import { type CallContext, changed, type Handlers } from "./operation.ts";

/** Those that the caller may see. */
function modelsOn({ world, caller }: CallContext, places: readonly CloudRow[]): string[] {
  return places
    .flatMap(({ id }) => world.tables.models.where("cloud", id))
    .flatMap(({ uuid, name }) => (has(world, caller.user, "read", onModel(uuid)) ? name : []));
}

function credentialsOn({ world, caller }: CallContext, cloud: string): CredentialRow[] {
  const stored = world.tables.credentials.where("cloud", cloud);
  return stored.filter(({ name }) => mayUseCredential(world, caller.user, cloud, name));
}

function checkMayPut({ world, caller: { user } }: CallContext, cloud: string, name: string): void {
  const { credentials, credentialOwners } = world.tables;
  if (mayUseCredential(world, user, cloud, name)) return;
  if (credentials.get(credentialKey(cloud, name)))
    throw denied(`credential "${name}" for cloud "${cloud}" is another user's`, "give yours another name");
  if (credentialOwners.where("account", user).length >= accessLimits.credentials)
    throw new GrigriError("too-large", `a user has at most ${accessLimits.credentials} credentials on a controller`);
}

function placesUsing({ tables }: World, cloud: string, credential: string): CloudRow[] {
  return tables.clouds.where("name", cloud).filter((place) => place.credential === credential);
}

function refuseIfUsed(context: CallContext, subject: string, places: readonly CloudRow[]): void {
  if (places.length === 0) return;
  throw new GrigriError("conflict", `${subject} is in use`, {
    hint: `first destroy these models: ${modelsOn(context, places).join(", ") || "those of other users"}`,
  });
}

function checkName(kind: string, name: string): void {
  if (/^[\w][\w.@+-]{0,127}$/.test(name)) return;
  throw new GrigriError("invalid", `"${name}" is not a valid ${kind} name`, {
    hint: "use letters, digits, dots and hyphens",
  });
}

export const cloudOperations: Handlers<
  "clouds" | "put-cloud" | "remove-cloud" | "put-credential" | "remove-credential"
> = {
  clouds(context) {
    const { world, caller } = context;
    const visible = world.tables.definitions
      .all()
      .filter(({ name }) => has(world, caller.user, "add-model", onCloud(name)));
    return visible.map(({ name: cloud, definition }) => ({
      name: cloud,
      definition: isSuperuser(world, caller.user)
        ? definition
        : { ...definition, config: without(definition.config, ["syslog-client-key"]) },
      models: modelsOn(context, world.tables.clouds.where("name", cloud)),
      credentials: credentialsOn(context, cloud).map(({ name, authType }) => ({
        name,
        authType,
        models: modelsOn(context, placesUsing(world, cloud, name)),
      })),
    }));
  },

  async "put-cloud"(context, { name, definition, replace }) {
    const { world, state, ports } = context;
    const { definitions, clouds } = world.tables;
    checkName("cloud", name);
    const old = definitions.get(name)?.definition;
    if (same(old, definition)) return changed();
    if (old && !replace)
      throw new GrigriError("already-exists", `the controller already has a cloud "${name}"`, {
        hint: "use update-cloud to change it",
      });
    if (definition.type === "local")
      throw new GrigriError("unsupported", "only a local controller has the local cloud, and it cannot be changed");
    if (old && old.type !== definition.type)
      throw new GrigriError("conflict", `cannot change the type of cloud "${name}"`);
    // A bad value would break each model's settings on that cloud.
    inheritedFrom(definition);
    // Opening checks the type, and does no I/O.
    ports.openCloud({
      name,
      type: definition.type,
      settings: placeSettings(definition, undefined, {}),
      credential: null,
    });

    const moved: CloudRow[] = [];
    for (const place of clouds.where("name", name)) {
      const [before, after] = [old ?? definition, definition].map((each) =>
        placeSettings(each, place.settings.region, place.settings),
      );
      if (same(before, after)) continue;
      // The identity stays pinned, so this fails unless the new address leads to the same place.
      const next = { ...place, settings: { ...place.settings, ...after } };
      await ports.openCloud(placeOf(context, next)).list(world.controller.uuid);
      moved.push(next);
    }
    state.transact(() => {
      definitions.put({ name, definition });
      for (const place of moved) if (clouds.get(place.id)) clouds.update(place, { settings: place.settings });
    });
    if (moved.length > 0) await notePlaces(context);
    return changed(`${old ? "Updated" : "Added"} cloud "${name}" on the controller`);
  },

  "remove-cloud"(context, params) {
    const { world, state } = context;
    const { definitions, defaults, credentials, credentialOwners, clouds } = world.tables;
    const row = findDefinition(world, params.name);
    refuseIfUsed(context, `cloud "${row.name}"`, clouds.where("name", row.name));
    state.transact(() => {
      for (const credential of credentials.where("cloud", row.name)) credentials.delete(credential);
      for (const each of defaults.where("cloud", row.name)) defaults.delete(each);
      for (const each of credentialOwners.all()) if (each.cloud === row.name) credentialOwners.delete(each);
      definitions.delete(row);
      forgetTheGone(world);
    });
    return changed(`Removed cloud "${row.name}" from the controller`);
  },

  async "put-credential"(context, { name, value, replace, force, ...params }) {
    const { world, state, ports, caller } = context;
    const { credentials, credentialOwners } = world.tables;
    const cloud = findDefinition(world, params.cloud).name;
    checkName("credential", name);
    checkMayPut(context, cloud, name);
    const old = credentials.get(credentialKey(cloud, name));
    if (old && same(JSON.parse(ports.vault.open(old.sealed)), value)) return changed();
    if (old && !replace) {
      throw new GrigriError(
        "already-exists",
        `the controller already has a credential "${name}" for cloud "${cloud}"`,
        { hint: "use update-credential to change it" },
      );
    }
    for (const place of force ? [] : placesUsing(world, cloud, name)) {
      await ports.openCloud({ ...place, credential: value }).list(world.controller.uuid);
    }
    state.transact(() => {
      credentials.put(credentialRow(ports, findDefinition(world, cloud).name, name, value));
      if (!old && !isSuperuser(world, caller.user)) credentialOwners.put({ cloud, name, account: caller.user });
    });
    return changed(`${old ? "Updated" : "Added"} credential "${name}" for cloud "${cloud}" on the controller`);
  },

  "remove-credential"(context, { name, ...params }) {
    const { world, state } = context;
    const { credentials, credentialOwners } = world.tables;
    const cloud = findDefinition(world, params.cloud).name;
    const usable = credentialsOn(context, cloud);
    const row = usable.find((each) => each.name === name);
    if (!row)
      throw notFound(
        "credential",
        name,
        usable.map((each) => each.name),
      );
    refuseIfUsed(context, `credential "${name}"`, placesUsing(world, cloud, name));
    state.transact(() => {
      credentialOwners.delete(credentialOwners.get(credentialKey(cloud, name)));
      credentials.delete(row);
    });
    return changed(`Removed credential "${name}" for cloud "${cloud}" from the controller`);
  },
};
