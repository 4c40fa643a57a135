import { release } from "node:os";
import { readIfPresent } from "./files.ts";

/** As in `ubuntu@24.04`. */
export function hostBase(): string {
  if (process.platform === "darwin") return `darwin@${Number.parseInt(release(), 10)}`;
  const text = readIfPresent("/etc/os-release") ?? readIfPresent("/usr/lib/os-release") ?? "";
  const field = (key: string): string | undefined => new RegExp(`^${key}=["']?([\\w.-]+)`, "m").exec(text)?.[1];
  return `${field("ID") ?? process.platform}@${field("VERSION_ID") ?? field("VERSION_CODENAME") ?? "rolling"}`;
}
