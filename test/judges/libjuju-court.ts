/** What python-libjuju's tests run in. They take the controller that `JUJU_DATA` names, and choose nothing about it. */
import { execFile, execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageFile } from "../../src/host/installation.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { maasLab } from "../labs/hypervisor/maas.ts";
import { here, pytest, python, type Verdict } from "./court.ts";
import type { Suite, Venue } from "./expected.ts";

const run = promisify(execFile);
const releases = { focal: "20.04", jammy: "22.04" };
const secretCharm = "tests/charm-secret/charm-secret_ubuntu-22.04-amd64.charm";

/** A hosted bootstrap shares the host with the other controllers' tests. */
class PatientSandbox extends Sandbox {
  protected override readonly commandMs = 600_000;
}

export class LibjujuCourt {
  readonly #judges: string;
  readonly #venues = new Map<Venue, Promise<Sandbox>>();
  readonly #closing: (() => Promise<void>)[] = [];

  constructor(judges: string) {
    this.#judges = judges;
  }

  async hear({ file, exceptions = {}, elsewhere = {} }: Suite): Promise<Verdict> {
    const path = `tests/integration/${file}`;
    const moved = Object.entries(elsewhere) as [Venue, readonly string[]][];
    const notRun = Object.keys(exceptions).filter((test) => exceptions[test]?.outcome === "not run");
    const verdicts = await Promise.all([
      this.#hearAt("focal", [path], [...notRun, ...moved.flatMap(([, tests]) => tests)]),
      ...moved.map(([venue, tests]) =>
        this.#hearAt(
          venue,
          tests.map((test) => `${path}::${test}`),
          [],
        ),
      ),
    ]);
    return {
      outcomes: Object.assign({}, ...verdicts.map(({ outcomes }) => outcomes)),
      output: verdicts.map(({ output }) => output).join("\n"),
    };
  }

  /** Rejects if a controller leaves anything on the host. */
  async close(): Promise<void> {
    const failures: unknown[] = [];
    for (const close of this.#closing.reverse()) await close().catch((error) => failures.push(error));
    if (failures.length > 0) throw new AggregateError(failures, "cannot close python-libjuju's controllers");
  }

  async #hearAt(venue: Venue, tests: readonly string[], leftOut: readonly string[]): Promise<Verdict> {
    const opening = this.#venues.get(venue) ?? this.#open(venue);
    this.#venues.set(venue, opening);
    // Its tests then count as missing, and those elsewhere go on.
    const sandbox = await opening.catch((error) => `cannot open ${venue}: ${error}`);
    if (typeof sandbox === "string") return { outcomes: {}, output: sandbox };
    const args = ["-p", "pytest_asyncio.plugin", ...tests];
    const verdict = await pytest(python, args, join(sandbox.folder, "libjuju"), this.#environment(sandbox), leftOut);
    sandbox.census.processes();
    return verdict;
  }

  #environment({ folder, data }: Sandbox): NodeJS.ProcessEnv {
    return {
      PATH: `${join(folder, "bin")}:${process.env.PATH}`,
      HOME: folder,
      LANG: "C.UTF-8",
      JUJU_DATA: data,
      GRIGRI_JUDGES: this.#judges,
      CHARMHUB_URL: "none",
      PYTHONPYCACHEPREFIX: join(folder, "pycache"),
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
      PYTHONPATH: here,
    };
  }

  async #open(venue: Venue): Promise<Sandbox> {
    const lab = venue === "maas" && (await this.#openMaas());
    const sandbox = new PatientSandbox();
    this.#closing.push(() => sandbox.close());
    const { folder } = sandbox;
    for (const part of ["juju", "tests", "tox.ini"])
      cpSync(join(this.#judges, "python-libjuju", part), join(folder, "libjuju", part), copying);
    mkdirSync(join(folder, "bin"));
    symlinkSync(packageFile("bin/grigri"), join(folder, "bin/juju"));
    // ssh finds its files by the user's entry, and not by HOME.
    const ssh = execFileSync("sh", ["-c", "command -v ssh"], { encoding: "utf8" }).trim();
    const script = `#!/bin/sh\nexec ${ssh} -F /dev/null -o UserKnownHostsFile=/dev/null "$@"\n`;
    chmodSync(sandbox.write("bin/ssh", script), 0o755);
    if (venue !== "maas") await this.#bootstrapAs(sandbox, releases[venue]);
    else if (lab) await bootstrapOnMaas(sandbox, lab);
    return sandbox;
  }

  /** The tests' charms name a release of Ubuntu. This controller's view of the host says that it is that release. */
  async #bootstrapAs(sandbox: Sandbox, release: string): Promise<void> {
    const file = sandbox.write("os-release", `ID=ubuntu\nVERSION_ID="${release}"\n`);
    const options = { env: { ...this.#environment(sandbox), GRIGRI_DATA: sandbox.data } };
    const disguised = (...command: string[]): Promise<unknown> =>
      run(
        "unshare",
        ["--mount", "sh", "-ec", 'mount -n --bind "$0" /etc/os-release; exec "$@"', file, ...command],
        options,
      );
    await disguised(packageFile("bin/grigri"), "bootstrap", "local", "judges");
    const archive = join(sandbox.folder, "libjuju", secretCharm);
    // A copy of the repository without its large files lacks this one.
    if (release === releases.jammy && !existsSync(archive))
      await disguised(python, join(here, "pack.py"), join(archive, ".."), archive, "ops-2.20");
  }

  async #openMaas(): Promise<Lab> {
    const nodes = Array.from({ length: 6 }, () => ({}));
    // As an image of Ubuntu has.
    const lab = await maasLab({ nodes, stepMs: 50 }, "id ubuntu || useradd --create-home --password '*' ubuntu");
    this.#closing.push(() => lab.maas.close().finally(() => lab.hypervisor.close()));
    return lab;
  }
}

type Lab = Awaited<ReturnType<typeof maasLab>>;
const copying = { recursive: true, verbatimSymlinks: true };

async function bootstrapOnMaas(sandbox: Sandbox, { maas }: Lab): Promise<void> {
  const rack = { type: "maas", "auth-types": ["oauth1"], endpoint: maas.url, config: { "settling-time": "1s" } };
  const credentials = { rack: { mine: { "auth-type": "oauth1", "maas-oauth": maas.key() } } };
  const file = (name: string, content: object): string => sandbox.write(name, JSON.stringify(content));
  await sandbox.run("add-cloud", "rack", "--client", "--file", file("clouds.yaml", { clouds: { rack } }));
  await sandbox.run("add-credential", "rack", "--client", "--file", file("credentials.yaml", { credentials }));
  await sandbox.run("bootstrap", "rack", "judges");
}
