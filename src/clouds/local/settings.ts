import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";

export interface LocalImage {
  /** A tarball, or a folder. */
  readonly path: string;
  readonly base: string;
}

export interface LocalSettings {
  /** The cloud's own folder. */
  readonly folder: string;
  /** Holds the controller's `api.sock`. */
  readonly socketFolder: string;
  readonly isolation: "namespaces" | "processes";
  /** What namespace machines lie over, in place of the host's root. */
  readonly image?: LocalImage | undefined;
  /** Folders that machines must not see. */
  readonly hide: readonly string[];
  /** What machines run in place of the package's agent. */
  readonly agentFile?: string | undefined;
}

/** The form in which a controller stores them. */
export function localSettings(settings: LocalSettings): Strings {
  // The home folder is taken now: the controller may be started again from another environment.
  const homes = homedir() === "/" ? [] : [homedir()];
  return {
    version: "1",
    folder: resolve(settings.folder),
    "socket-folder": resolve(settings.socketFolder),
    isolation: settings.isolation,
    ...(settings.image && { image: resolve(settings.image.path), base: settings.image.base }),
    hide: JSON.stringify([...settings.hide, ...homes].map((path) => resolve(path))),
    ...(settings.agentFile !== undefined && { "agent-file": resolve(settings.agentFile) }),
  };
}

export function readSettings(stored: Strings): LocalSettings {
  if (Number(stored.version) > 1) {
    throw new GrigriError("newer-format", `the local cloud's settings have format ${stored.version}, newer than 1`, {
      hint: "a newer grigri wrote them; upgrade this one",
    });
  }
  const { isolation, image, base, "agent-file": agentFile } = stored;
  if (isolation !== "namespaces" && isolation !== "processes") throw invalid("isolation", "namespaces or processes");
  if (image !== undefined && !base) throw invalid("base", "the base of the image");
  return {
    folder: absolute("folder", stored.folder),
    socketFolder: absolute("socket-folder", stored["socket-folder"]),
    isolation,
    image: image !== undefined && base ? { path: absolute("image", image), base } : undefined,
    hide: jsonList("hide", stored.hide ?? "[]").map((path) => absolute("hide", path)),
    agentFile: agentFile === undefined ? undefined : absolute("agent-file", agentFile),
  };
}

function absolute(key: string, path: unknown): string {
  if (typeof path !== "string" || !isAbsolute(path)) throw invalid(key, "an absolute path");
  return resolve(path);
}

function jsonList(key: string, text: string): unknown[] {
  try {
    const list: unknown = JSON.parse(text);
    if (Array.isArray(list)) return list;
  } catch {
    // Reported below.
  }
  throw invalid(key, "a JSON list");
}

function invalid(key: string, expected: string): GrigriError {
  return new GrigriError("invalid", `the local cloud's setting "${key}" must be ${expected}`);
}
