import { release } from "node:os";
import { readIfPresent } from "./files.ts";

/** The text of this host's os-release. */
export function hostRelease(): string {
  return readIfPresent("/etc/os-release") ?? readIfPresent("/usr/lib/os-release") ?? "";
}

export function fieldOf(osRelease: string, key: string): string | undefined {
  return new RegExp(`^${key}=["']?([\\w.-]+)`, "m").exec(osRelease)?.[1];
}

/** As in `ubuntu@24.04`. */
export function baseIn(osRelease: string): string {
  const field = (key: string): string | undefined => fieldOf(osRelease, key);
  return `${field("ID") ?? process.platform}@${field("VERSION_ID") ?? field("VERSION_CODENAME") ?? "rolling"}`;
}

export function hostBase(): string {
  return process.platform === "darwin" ? `darwin@${Number.parseInt(release(), 10)}` : baseIn(hostRelease());
}
