/** Reading the client files, which have Juju's formats. `files.ts` changes them. */
import { homedir } from "node:os";
import { basename, isAbsolute, join, resolve } from "node:path";
import { GrigriError } from "../base/errors.ts";
import { compareNames } from "../base/names.ts";
import { own } from "../base/records.ts";
import { readIfPresent } from "../host/files.ts";
import { isMap, readPlainYaml, type YamlMap } from "./plain-yaml.ts";

export interface ControllerRecord {
  readonly uuid: string;
  /** Each is `host:port`. */
  readonly addresses: readonly string[];
  readonly caCert: string;
  readonly cloud: string;
  readonly region: string;
  readonly type: string;
  /** Both are empty after a logout. */
  readonly user: string;
  /** Or the token that a login gave for it. */
  readonly password: string;
}

export const clientFileNames = ["controllers.yaml", "accounts.yaml", "models.yaml"] as const;
export type ClientFileName = (typeof clientFileNames)[number];

/** Juju's readers ignore keys that they do not know. A file without this one has format 1. */
export const formatKey = "grigri-format";
export const clientFormat = 1;

/** A real Juju's folder is used only when the user both calls us `juju` and names it. */
export function clientFolder(env = process.env, program = process.argv[1] ?? ""): string {
  const named = (basename(program) === "juju" && env.JUJU_DATA) || env.GRIGRI_DATA;
  if (named) return resolve(named);
  const shared = env.XDG_DATA_HOME;
  return join(shared && isAbsolute(shared) ? shared : join(homedir(), ".local", "share"), "grigri");
}

/** One parsed file. Each getter takes the keys that lead to a value, and blames the line if it has the wrong type. */
export class ClientFile {
  readonly path: string;
  readonly content: YamlMap;
  readonly #text: string;

  constructor(path: string, text: string, content: unknown) {
    this.path = path;
    this.#text = text;
    const map = content ?? {};
    if (!isMap(map)) throw this.damaged([], "must hold a map");
    this.content = map;
    const format = Number(map[formatKey] ?? clientFormat);
    if (!Number.isInteger(format)) throw this.damaged([formatKey], "must be a whole number");
    if (format > clientFormat) {
      throw new GrigriError(
        "newer-format",
        `cannot read ${path}: it has format ${format}, newer than ${clientFormat}`,
        {
          hint: "a newer grigri wrote it; upgrade this one",
        },
      );
    }
  }

  map(...keys: string[]): YamlMap {
    const value = this.#value(keys) ?? {};
    if (!isMap(value)) throw this.damaged(keys, "must be a map");
    return value;
  }

  text(...keys: string[]): string | undefined {
    const value = this.#value(keys) ?? "";
    if (typeof value !== "string") throw this.damaged(keys, "must be text; put it in quotes");
    return value || undefined;
  }

  requiredText(...keys: string[]): string {
    const value = this.text(...keys);
    if (value === undefined) throw this.damaged(keys, "is missing");
    return value;
  }

  addresses(...keys: string[]): string[] {
    const value = this.#value(keys);
    const isAddress = (item: unknown): boolean =>
      typeof item === "string" && /^\S+:\d+$/.test(item) && Number(item.slice(item.lastIndexOf(":") + 1)) < 2 ** 16;
    if (!Array.isArray(value) || !value.every(isAddress)) throw this.damaged(keys, "must be a list of HOST:PORT");
    return value;
  }

  damaged(keys: readonly string[], fault: string): GrigriError {
    const lines = this.#text.split("\n");
    let line = 0;
    for (const key of keys) {
      const opens = (text: string): boolean => text.trimStart().replaceAll(/["']/g, "").startsWith(`${key}:`);
      const found = lines.slice(line).findIndex(opens);
      line += Math.max(found, 0);
    }
    return new GrigriError("invalid", `cannot use ${this.path}`, {
      problems: [{ at: `${this.path}:${line + 1}`, message: `${keys.join(".") || "the file"} ${fault}` }],
      hint: "correct the file, or restore it from a backup",
    });
  }

  #value(keys: readonly string[]): unknown {
    const last = keys.at(-1);
    return last === undefined ? this.content : own(this.map(...keys.slice(0, -1)), last);
  }
}

/** What this client knows about controllers and their models. */
export abstract class ClientState {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  protected abstract file(name: ClientFileName): ClientFile;

  controllerNames(): string[] {
    return Object.keys(this.file("controllers.yaml").map("controllers")).sort(compareNames);
  }

  currentController(): string | undefined {
    return this.file("controllers.yaml").text("current-controller");
  }

  controller(name: string): ControllerRecord | undefined {
    const controllers = this.file("controllers.yaml");
    if (!Object.hasOwn(controllers.map("controllers"), name)) return undefined;
    const accounts = this.file("accounts.yaml");
    const entry = ["controllers", name];
    const isLoggedIn = Object.hasOwn(accounts.map("controllers"), name);
    return {
      uuid: controllers.requiredText(...entry, "uuid"),
      addresses: controllers.addresses(...entry, "api-endpoints"),
      caCert: controllers.requiredText(...entry, "ca-cert"),
      cloud: controllers.text(...entry, "cloud") ?? "",
      region: controllers.text(...entry, "region") ?? "",
      type: controllers.text(...entry, "type") ?? "",
      user: isLoggedIn ? accounts.requiredText(...entry, "user") : "",
      password: isLoggedIn ? accounts.requiredText(...entry, "password") : "",
    };
  }

  /** The user's level on the controller, as last heard. */
  access(controller: string): string | undefined {
    return this.file("accounts.yaml").text("controllers", controller, "last-known-access");
  }

  /** As `owner/name`. */
  currentModel(controller: string): string | undefined {
    return this.file("models.yaml").text("controllers", controller, "current-model");
  }

  /** The UUID of each `owner/name`, as last heard from the controller. */
  models(controller: string): Map<string, string> {
    const file = this.file("models.yaml");
    const keys = ["controllers", controller, "models"];
    const names = Object.keys(file.map(...keys)).sort(compareNames);
    return new Map(names.map((name) => [name, file.text(...keys, name, "uuid") ?? ""]));
  }
}

/** The file, if it is absent or laid out as we write it. */
export function readUnedited(path: string): ClientFile | undefined {
  const text = readIfPresent(path) ?? "";
  const content = readPlainYaml(text);
  return content && new ClientFile(path, text, content);
}
