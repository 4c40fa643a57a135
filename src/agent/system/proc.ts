/** Linux's /proc. A process may end while it is being read, and then has nothing. */
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { orElse } from "./or-else.ts";

export function processIds(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

export function procFile(pid: number, name: string): string {
  return orElse("", () => readFileSync(`/proc/${pid}/${name}`, "utf8"));
}

export function pathsHeldBy(pid: number): string[] {
  const descriptors = orElse([], () => readdirSync(`/proc/${pid}/fd`)).map((fd) => `fd/${fd}`);
  const opened = ["cwd", "exe", ...descriptors].flatMap((link) =>
    orElse([], () => [readlinkSync(`/proc/${pid}/${link}`)]),
  );
  return [...opened, ...(procFile(pid, "maps").match(/(?<= )\/.*/g) ?? [])];
}
