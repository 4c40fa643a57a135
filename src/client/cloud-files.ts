/** The client's `clouds.yaml` and `credentials.yaml`. Every read goes to the disk, and both are private to the user. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { CloudDefinition, Credential } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";
import { suggest } from "../base/suggest.ts";
import {
  type CloudCredentials,
  cloudEntry,
  type Edit,
  editCloudFile,
  parseClouds,
  parseCredentials,
  readPem,
} from "../charm/cloud-files.ts";
import { writeDurably } from "../host/files.ts";
import { readTextFile } from "../host/text-file.ts";
import { withFolderLock } from "./folder-lock.ts";

export interface NamedCredential {
  readonly name: string;
  readonly value: Credential;
}

/** PEM text, or the file that it names: under `~`, or relative to `folder` or else to the working directory. */
export function readPemAttribute(attribute: string, value: string, folder = "."): string {
  const inline = readPem(value);
  if (inline) return inline;
  const named = value.trim().replace(/^~(?=\/)/, homedir);
  const path = [resolve(folder, named), resolve(named)].find((each) => existsSync(each));
  const pem = path && readPem(readTextFile(path));
  if (pem) return pem;
  // A value that names no file is not quoted: it may be a damaged key.
  const fault = path ? `names ${path}, which holds no PEM text` : "is neither PEM text nor the path of a file";
  throw new GrigriError("invalid", `"${attribute}" ${fault}`, {
    hint: 'give a path, or paste the unencrypted text from "-----BEGIN" to the last line, indented under "|"',
  });
}

export class CloudFiles {
  readonly #folder: string;
  readonly #cloudsPath: string;
  readonly #credentialsPath: string;

  constructor(folder: string) {
    this.#folder = folder;
    this.#cloudsPath = join(folder, "clouds.yaml");
    this.#credentialsPath = join(folder, "credentials.yaml");
  }

  /** Without the built-in ones. */
  clouds(): Record<string, CloudDefinition> {
    return parseClouds(textOf(this.#cloudsPath), this.#cloudsPath).clouds;
  }

  /** By cloud, as written: an attribute may still be a path. */
  credentials(): Record<string, CloudCredentials> {
    return parseCredentials(textOf(this.#credentialsPath), this.#credentialsPath).credentials;
  }

  /** The named one, else the default, else the only one. */
  credential(cloud: string, name?: string): NamedCredential | undefined {
    const { named = {}, defaultCredential } = own(this.credentials(), cloud) ?? {};
    const names = Object.keys(named);
    const chosen = name ?? defaultCredential ?? (names.length === 1 ? names[0] : undefined);
    if (chosen === undefined) return undefined;
    // Only this one's files are read, so that another's missing file does no harm.
    const { credentials } = parseCredentials(textOf(this.#credentialsPath), this.#credentialsPath, {
      wanted: (eachCloud, eachName) => eachCloud === cloud && eachName === chosen,
      pem: (attribute, value) => readPemAttribute(attribute, value, this.#folder),
    });
    const value = own(own(credentials, cloud)?.named ?? {}, chosen);
    return value && { name: chosen, value };
  }

  credentialNames(cloud: string): string[] {
    return Object.keys(own(this.credentials(), cloud)?.named ?? {});
  }

  noSuchCredential(cloud: string, name: string): GrigriError {
    return new GrigriError("not-found", `this client has no credential "${name}" for cloud "${cloud}"`, {
      hint: suggest(name, this.credentialNames(cloud)) ?? `add it: grigri add-credential ${cloud}`,
    });
  }

  /** Undefined removes it. */
  saveCloud(name: string, definition: CloudDefinition | undefined): void {
    withFolderLock(this.#folder, () => {
      this.clouds();
      edit(this.#cloudsPath, [[["clouds", name], definition && cloudEntry(definition)]]);
    });
  }

  /** Undefined removes it, and then it is no longer the default. */
  saveCredential(cloud: string, name: string, value: Credential | undefined): void {
    withFolderLock(this.#folder, () => {
      const isDefault = own(this.credentials(), cloud)?.defaultCredential === name;
      const edits: Edit[] = [[["credentials", cloud, name], value]];
      if (isDefault && !value) edits.push([["credentials", cloud, "default-credential"], undefined]);
      edit(this.#credentialsPath, edits);
    });
  }

  saveDefault(cloud: string, kind: "credential" | "region", name: string | undefined): void {
    withFolderLock(this.#folder, () => {
      this.credentials();
      edit(this.#credentialsPath, [[["credentials", cloud, `default-${kind}`], name]]);
    });
  }
}

function textOf(path: string): string {
  return existsSync(path) ? readTextFile(path) : "";
}

function edit(path: string, edits: readonly Edit[]): void {
  writeDurably(path, editCloudFile(textOf(path), path, edits));
}
