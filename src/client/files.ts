/** Changing the client files. Every read goes to the disk, and every change keeps the keys that it does not know. */

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { same } from "../base/records.ts";
import { jujuVersion } from "../base/version.ts";
import { readYaml } from "../charm/yaml.ts";
import { writeDurably } from "../host/files.ts";
import { readTextFile } from "../host/text-file.ts";
import { withFolderLock } from "./folder-lock.ts";
import { ensureJujuKey } from "./juju-key.ts";
import { isMap, writePlainYaml, type YamlMap } from "./plain-yaml.ts";
import {
  ClientFile,
  type ClientFileName,
  ClientState,
  type ControllerRecord,
  clientFileNames,
  clientFolder,
  clientFormat,
  formatKey,
  readUnedited,
} from "./state.ts";

export { type ControllerRecord, clientFolder };

export interface KnownModel {
  readonly owner: string;
  readonly name: string;
  readonly uuid: string;
}

/** Where a model was asked for. `kill-controller` looks there when the controller can no longer say. */
export interface KnownPlace {
  /** As `owner/name`. */
  readonly model: string;
  readonly cloud: string;
  readonly region?: string | undefined;
  readonly project?: string | undefined;
  /** Its name. */
  readonly credential?: string | undefined;
}

/** Beside `models` rather than in it, where Juju's readers expect a UUID, which a place is recorded before. */
const placesKey = "grigri-places";

export function qualifiedName({ owner, name }: KnownModel): string {
  return `${owner}/${name}`;
}

/** Lays a patch over a map, at every depth. Undefined deletes. */
function merged(base: unknown, patch: YamlMap): YamlMap {
  const entries = new Map(Object.entries(isMap(base) ? base : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === undefined) entries.delete(key);
    else entries.set(key, isMap(value) ? merged(entries.get(key), value) : value);
  }
  return Object.fromEntries(entries);
}

export class ClientFiles extends ClientState {
  constructor(folder = clientFolder()) {
    super(folder);
  }

  saveController(name: string, record: ControllerRecord, access?: string): void {
    const { uuid, addresses, caCert, cloud, region, type, user, password } = record;
    this.#change(() => {
      // python-libjuju cannot connect without a cookie jar, even an empty one.
      mkdirSync(join(this.folder, "cookies"), { recursive: true, mode: 0o700 });
      if (!existsSync(this.#cookieJar(name))) writeDurably(this.#cookieJar(name), "[]\n");
      ensureJujuKey(this.folder);
      // The entry in controllers.yaml comes last, so that whoever sees it also finds the account.
      const account = { user, password, "last-known-access": access ?? this.access(name) ?? "superuser" };
      this.#patchEntry("accounts.yaml", name, user ? account : undefined);
      this.#patchEntry("controllers.yaml", name, {
        uuid,
        "api-endpoints": addresses,
        "ca-cert": caCert,
        cloud,
        region,
        type,
        "agent-version": jujuVersion,
      });
    });
  }

  saveAuthorities(controller: string, uuid: string, caCert: string): void {
    this.#change(() => {
      if (this.controller(controller)?.uuid === uuid)
        this.#patchEntry("controllers.yaml", controller, { "ca-cert": caCert });
    });
  }

  saveAddresses(controller: string, uuid: string, addresses: readonly string[]): void {
    this.#change(() => {
      if (this.controller(controller)?.uuid === uuid)
        this.#patchEntry("controllers.yaml", controller, { "api-endpoints": addresses });
    });
  }

  /** With none, the client is logged out. */
  saveAccount(controller: string, account?: Readonly<{ user: string; token: string; access: string }>): void {
    const entry = account && { user: account.user, password: account.token, "last-known-access": account.access };
    this.#change(() => this.#patchEntry("accounts.yaml", controller, entry));
  }

  saveAccess(controller: string, access: string): void {
    this.#change(() => {
      if (this.controller(controller)?.user)
        this.#patchEntry("accounts.yaml", controller, { "last-known-access": access });
    });
  }

  removeController(name: string): void {
    this.#change(() => {
      const current = this.currentController();
      this.#patch("controllers.yaml", {
        controllers: { [name]: undefined },
        "current-controller": current === name ? undefined : current,
      });
      this.#patchEntry("accounts.yaml", name, undefined);
      this.#patchEntry("models.yaml", name, undefined);
      rmSync(this.#cookieJar(name), { force: true });
    });
  }

  /** Makes the controller current, and also the model (`owner/name`) if one is given. */
  select(controller: string, model?: string): void {
    this.#change(() => {
      if (model !== undefined) this.#patchEntry("models.yaml", controller, { "current-model": model });
      this.#patch("controllers.yaml", { "current-controller": controller });
    });
  }

  /** Records these models, and forgets those named in `gone`. One that is forgotten stops being current. */
  updateModels(controller: string, present: readonly KnownModel[], gone: readonly string[] = []): void {
    const models = Object.fromEntries([
      ...gone.map((name) => [name, undefined]),
      ...present.map((model) => [qualifiedName(model), { uuid: model.uuid, type: "iaas" }]),
    ]);
    this.#change(() => {
      const current = this.currentModel(controller);
      const isGone = current !== undefined && gone.includes(current);
      const places = this.placesOf(controller).filter(({ model }) => !gone.includes(model));
      this.#patchEntry("models.yaml", controller, {
        models,
        "current-model": isGone ? undefined : current,
        [placesKey]: places.length > 0 ? places : undefined,
      });
    });
  }

  /** Of each model that this client added, or may have, and has not seen go. */
  placesOf(controller: string): KnownPlace[] {
    const file = this.file("models.yaml");
    const places = file.map("controllers", controller)[placesKey] ?? [];
    const isPlace = (each: unknown): boolean =>
      isMap(each) && "model" in each && "cloud" in each && Object.values(each).every((x) => typeof x === "string");
    if (Array.isArray(places) && places.every(isPlace)) return places;
    throw file.damaged(["controllers", controller, placesKey], "must be a list of models, each with its cloud");
  }

  /** Returns the function that takes the record back. */
  rememberPlace(controller: string, known: KnownPlace): () => void {
    const place = Object.fromEntries(Object.entries(known).filter(([, value]) => value));
    if (this.placesOf(controller).some((each) => same(each, place))) return () => {};
    const save = (...added: YamlMap[]): void =>
      this.#change(() => {
        const places = [...this.placesOf(controller).filter((each) => !same(each, place)), ...added];
        this.#patchEntry("models.yaml", controller, { [placesKey]: places.length > 0 ? places : undefined });
      });
    save(place);
    return () => save();
  }

  protected override file(name: ClientFileName): ClientFile {
    const path = join(this.folder, name);
    const unedited = readUnedited(path);
    if (unedited) return unedited;
    const text = readTextFile(path);
    return new ClientFile(path, text, readYaml(text, path));
  }

  #cookieJar(controller: string): string {
    return join(this.folder, "cookies", `${encodeURIComponent(controller)}.json`);
  }

  #change(work: () => void): void {
    withFolderLock(this.folder, () => {
      // A damaged or newer file stops the change before any file is written.
      for (const name of clientFileNames) this.file(name).map("controllers");
      work();
    });
  }

  #patchEntry(name: ClientFileName, controller: string, entry: YamlMap | undefined): void {
    this.#patch(name, { controllers: { [controller]: entry } });
  }

  #patch(name: ClientFileName, patch: YamlMap): void {
    const { path, content } = this.file(name);
    const text = writePlainYaml(merged(content, { [formatKey]: clientFormat, ...patch }));
    if (text !== writePlainYaml(content)) writeDurably(path, text);
  }
}
