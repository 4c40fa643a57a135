/** Opens a link that holds a secret. Any user can read a program's arguments, so the browser is given a private file. */
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describeError } from "../base/errors.ts";
import { warn } from "./terminal.ts";

export function hasDesktop(env = process.env): boolean {
  return Boolean(env.BROWSER || env.DISPLAY || env.WAYLAND_DISPLAY) || process.platform === "darwin";
}

/** Returns the function that removes the file. */
export function openInBrowser(link: string): () => void {
  // A browser that is a snap has a /tmp of its own, and cannot read hidden folders.
  const isSnap = ["firefox", "chromium"].some((name) => existsSync(join(homedir(), "snap", name)));
  const folder = mkdtempSync(join(isSnap ? homedir() : tmpdir(), "grigri-dashboard-"));
  const file = join(folder, "open.html");
  const target = link.replaceAll("&", "&amp;");
  const page = `<!doctype html><title>grigri</title><meta http-equiv="refresh" content="0;url=${target}">\n`;
  writeFileSync(file, page, { mode: 0o600 });

  const program = process.env.BROWSER?.split(":")[0] || (process.platform === "darwin" ? "open" : "xdg-open");
  const failed = (cause: string): void => warn(`cannot open a browser with ${program}: ${cause}`);
  spawn(program, [pathToFileURL(file).href], { stdio: "ignore", detached: true })
    .on("error", (error) => failed(describeError(error)))
    .on("exit", (code) => code && failed(`exit status ${code}`))
    .unref();
  return () => rmSync(folder, { recursive: true, force: true });
}
