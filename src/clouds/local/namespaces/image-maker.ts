/** Makes an image of the host's own release, from the host's own apt sources, and keeps it for later bootstraps. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { GrigriError } from "../../../base/errors.ts";
import { flush } from "../../../host/files.ts";
import { fieldOf, hostBase, hostRelease } from "../../../host/os-release.ts";
import { identify } from "../../../host/processes.ts";
import { hasProgram, hostArchitecture, runProgram, systemPath } from "../host.ts";
import { asRoot } from "../user-namespace.ts";
import makeScript from "./make-image.sh";

/** Raise it whenever the recipe changes. */
const cacheFolder = "cache/local-image-1";
/** What a machine needs, and what charms expect of a cloud's image. `scp` needs its other end. */
const packages =
  "systemd systemd-sysv dbus iproute2 procps sudo python3 python3-yaml ca-certificates curl netbase openssh-client";
const patienceMs = 30 * 60_000;
const linesShown = 3;

export interface Recipe {
  readonly distribution: string;
  readonly codename: string;
  /** As lines of a `sources.list`. */
  readonly sources: readonly string[];
}

/** A distribution's own Node.js is spread over several packages, which the machines then need too. */
const needsNodePackage = (): boolean =>
  process.execPath.startsWith("/usr/bin/") && Object(process.config.variables).node_shared === true;

export function cachedImage(dataFolder: string): string {
  const name = `${hostBase().replace("@", "-")}-${hostArchitecture()}${needsNodePackage() ? "-nodejs" : ""}`;
  return join(dataFolder, cacheFolder, `${name}.tar`);
}

/** Throws, with the fix, if this host's release is not one to make an image of. */
export function findRelease(): Omit<Recipe, "sources"> {
  const release = hostRelease();
  const [distribution = "", codename] = ["ID", "VERSION_CODENAME"].map((key) => fieldOf(release, key));
  if (!["debian", "ubuntu"].includes(distribution) || !codename || !hasProgram("apt-get")) {
    throw new GrigriError("unsupported", `grigri makes images of Debian and Ubuntu, and this host is ${hostBase()}`, {
      hint: "set GRIGRI_LOCAL_IMAGE to a tarball of a root file system that has systemd",
    });
  }
  return { distribution, codename };
}

/** Also throws if apt knows of no source. It can take apt a second or two to tell. */
export async function findRecipe(): Promise<Recipe> {
  const { distribution, codename } = findRelease();
  const format = "$(ORIGIN) $(CODENAME) $(REPO_URI) $(RELEASE) $(COMPONENT)";
  const targets = await runProgram("list apt's sources", [
    "apt-get",
    "indextargets",
    "--format",
    format,
    "Identifier: Packages",
  ]);
  const sources = ownSources(targets, distribution, codename);
  if (sources.length > 0) return { distribution, codename, sources };
  throw new GrigriError("unavailable", `apt has no list of the packages of ${codename} to make an image from`, {
    hint: 'run "sudo apt-get update"',
  });
}

/** Leaves out other vendors' archives, whose keys an image lacks, and the suites that are not for everyone. */
export function ownSources(targets: string, distribution: string, codename: string): string[] {
  const suites = ["", "-updates", "-security"].map((suffix) => codename + suffix);
  const lines = targets.split("\n").flatMap((line) => {
    const [origin = "", name = "", uri, suite = "", component] = line.split(" ");
    // Debian's suites may go by "stable", and all of Ubuntu's have one codename.
    const isWanted = suites.includes(distribution === "debian" ? name : suite);
    return origin.toLowerCase() === distribution && isWanted ? [`deb ${uri} ${suite} ${component}`] : [];
  });
  return [...new Set(lines)];
}

/** The file appears whole, or not at all. Two callers at once each make one, and either will do. */
export async function makeImage(path: string, recipe: Recipe, onStep: (text: string) => void): Promise<void> {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder)) {
    const maker = /^draft-(\d+)-/.exec(name)?.[1];
    if (maker && !identify(Number(maker))) rmSync(join(folder, name), { force: true });
  }
  const draft = join(folder, `draft-${process.pid}-${randomUUID()}`);
  const output = openSync(draft, "wx", 0o600);
  try {
    await runMmdebstrap(recipe, output, onStep);
    fsyncSync(output);
    renameSync(draft, path);
    flush(folder);
  } finally {
    closeSync(output);
    rmSync(draft, { force: true });
  }
}

async function runMmdebstrap(recipe: Recipe, output: number, onStep: (text: string) => void): Promise<void> {
  const wanted = needsNodePackage() ? `${packages} nodejs` : packages;
  const keyring = `/usr/share/keyrings/${recipe.distribution}-archive-keyring.gpg`;
  const script = [
    "sh",
    "-c",
    makeScript,
    "make-image",
    recipe.codename,
    wanted,
    existsSync(keyring) ? keyring : "/etc/apt/trusted.gpg.d",
  ];
  // It all ends with this process, even one that is killed.
  const namespaces = ["unshare", "--mount-proc", "--pid", "--kill-child"];
  const [program, ...args] = asRoot(["setpriv", "--pdeathsig=KILL", ...namespaces, ...script]);
  const { http_proxy, https_proxy, no_proxy } = process.env;
  const child = spawn(program, args, {
    cwd: "/",
    env: { PATH: systemPath, http_proxy, https_proxy, no_proxy },
    stdio: ["pipe", output, "pipe"],
    timeout: patienceMs,
    killSignal: "SIGKILL",
  });
  // If it ends before it has read them, its status says so.
  child.stdin?.on("error", () => undefined).end(`${recipe.sources.join("\n")}\n`);
  const said: string[] = [];
  if (child.stderr) {
    createInterface({ input: child.stderr }).on("line", (line) => {
      said.push(line.replaceAll(/\/\/[^/\s]*@/g, "//"));
      const step = /^I: ((?:running apt-get|downloading|extracting|installing|creating tarball).*?)\.*$/.exec(
        line,
      )?.[1];
      if (step) onStep(step);
    });
  }
  const [status] = await once(child, "close");
  if (status === 0) return;
  // The first errors name the cause, and the later ones only who gave up.
  const errors = said.filter((line) => line.startsWith("E: "));
  const complaints = errors.length > 0 ? errors.slice(0, linesShown) : said.slice(-linesShown);
  throw new GrigriError("cloud-failed", "cannot make an image with mmdebstrap", {
    detail: child.killed ? `it had not finished in ${patienceMs / 60_000} minutes` : complaints.join("\n"),
    hint: "check that apt can reach its mirrors, or set GRIGRI_LOCAL_IMAGE to a tarball of a root file system",
  });
}
