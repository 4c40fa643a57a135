/** Chromium, and `grigri dashboard` as a user runs it. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { packageFile } from "../../src/host/installation.ts";
import type { Sandbox } from "../e2e/harness/sandbox.ts";
import { patienceMs } from "../e2e/harness/until.ts";

export function launchChromium(): Promise<Browser> {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("chromium is not on PATH; on Debian, run: apt-get install chromium");
  const offline = ["quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);
  const noNames = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--no-first-run", ...offline, noNames] });
}

export interface Visitor {
  readonly page: Page;
  /** Uncaught errors, breaches of the content security policy, dialogs, and requests to other origins. */
  readonly faults: string[];
}

/** In a new profile. */
export async function visit(browser: Browser, link: string, options: BrowserContextOptions = {}): Promise<Visitor> {
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, locale: "en-GB", ...options });
  context.setDefaultTimeout(patienceMs / 2);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
  page.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(link).origin) faults.push(`request: ${request.url()}`);
  });
  await page.goto(link);
  return { page, faults };
}

export interface Dashboard {
  /** The first line that it printed. */
  readonly link: string;
  /** Presses Ctrl-C, and resolves to the exit status. */
  stop(): Promise<number | null>;
}

export async function runDashboard({ data }: Sandbox, args: readonly string[] = [], env = {}): Promise<Dashboard> {
  const child = spawn(process.execPath, [packageFile("bin/grigri"), "dashboard", ...args], {
    env: { PATH: process.env.PATH, GRIGRI_DATA: data, CHARMHUB_URL: "none", ...env },
  });
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const ended = once(child, "close").then(([status]) => status);
  const printed = await Promise.race([once(child.stdout, "data"), ended]);
  if (!Array.isArray(printed)) throw new Error(`grigri dashboard ended with ${printed}:\n${stderr}`);
  return {
    link: String(printed[0]).trim(),
    stop() {
      child.kill("SIGINT");
      return ended;
    },
  };
}

export async function openView(page: Page, title: string): Promise<void> {
  await page.getByRole("navigation").getByRole("link", { name: title }).click();
}

/** Resolves once the text is in sight. */
export function sees(within: Pick<Page, "getByText">, text: string | RegExp): Promise<void> {
  return within.getByText(text).first().waitFor();
}
