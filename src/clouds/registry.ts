/** The types of cloud. Adding one takes a folder, and an entry here. */

import type { CloudDefinition, Credential, Place } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import { debug } from "../host/debug.ts";
import type { Cloud, Trace } from "./cloud.ts";
import type { CloudType } from "./cloud-type.ts";
import { openLocalCloud } from "./local/index.ts";
import { checkLxdCredential, checkLxdDefinition, lxdSecrets } from "./lxd/credentials.ts";
import { findSocket, formatEndpoint, resolveEndpoint } from "./lxd/endpoint.ts";
import { LxdCloud } from "./lxd/lxd-cloud.ts";
import { redeemToken } from "./lxd/trust.ts";
import { maasType } from "./maas/index.ts";
import { manualType } from "./manual/index.ts";
import { openStackType } from "./openstack/index.ts";

const cloudTypes: Readonly<Record<string, CloudType>> = {
  local: {
    open: ({ settings }) => openLocalCloud(settings),
    checkDefinition(name) {
      if (name === "local") return;
      throw new GrigriError("invalid", `cloud "${name}" cannot have type "local"`, {
        hint: 'use the built-in cloud "local"',
      });
    },
    needsCredential: () => false,
    checkCredential(credential) {
      if (credential["auth-type"] !== "empty") throw new GrigriError("invalid", "the local cloud takes no credential");
    },
  },
  lxd: {
    open: (place, trace) => new LxdCloud(place, trace),
    checkDefinition: checkLxdDefinition,
    needsCredential: (endpoint) => endpoint.startsWith("https:"),
    checkCredential: checkLxdCredential,
    finalizeCredential: redeemToken,
    secrets: lxdSecrets,
  },
  maas: maasType,
  manual: manualType,
  openstack: openStackType,
};

/** The attributes of a credential that are shown only on request. */
export const secretAttributes: readonly string[] = Object.values(cloudTypes).flatMap(({ secrets = [] }) => secrets);

function typeOf({ type }: { readonly type: string }): CloudType {
  const found = own(cloudTypes, type);
  if (!found) throw notFound("cloud type", type, Object.keys(cloudTypes));
  return found;
}

/** Does no I/O: a cloud that cannot be reached says so at its first call. */
export function openCloud(place: Place, trace: Trace = debug): Cloud {
  return typeOf(place).open(place, trace);
}

/** The clouds that need no definition. `localhost` has an empty endpoint if this host has no LXD or Incus. */
export function builtInClouds(): Record<string, CloudDefinition> {
  const socket = findSocket();
  const onThisHost = { authTypes: [], regions: [{ name: "localhost", endpoint: "" }], config: {}, caCertificates: [] };
  return {
    local: {
      ...onThisHost,
      type: "local",
      description: "Machines on this host, with nothing to install",
      endpoint: "",
    },
    localhost: {
      ...onThisHost,
      type: "lxd",
      description: "LXD or Incus on this host",
      endpoint: socket ? formatEndpoint(socket) : "",
    },
  };
}

/** A controller lacks the user's `LXD_SOCKET`: left to look for itself, it could find a server that was not meant. */
export function forController(definition: CloudDefinition): CloudDefinition {
  const hasEndpoint = [definition, ...definition.regions].some(({ endpoint }) => endpoint !== "");
  if (definition.type !== "lxd" || hasEndpoint) return definition;
  return { ...definition, endpoint: formatEndpoint(resolveEndpoint("")) };
}

export function checkDefinition(name: string, definition: CloudDefinition): void {
  typeOf(definition).checkDefinition(name, definition);
}

export function needsCredential(definition: CloudDefinition, endpoint: string): boolean {
  return typeOf(definition).needsCredential(endpoint);
}

export function checkCredential(definition: CloudDefinition, credential: Credential): void {
  typeOf(definition).checkCredential(credential);
}

/** Trades a one-time token for a lasting credential, which the caller must save. Returns any other as it is. */
export async function finalizeCredential(definition: CloudDefinition, credential: Credential): Promise<Credential> {
  return (await typeOf(definition).finalizeCredential?.(definition, credential)) ?? credential;
}
