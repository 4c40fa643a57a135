/** What the judges run in: a `local` controller, a link named `juju`, a stand-in store, and copies of their tests. */

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageFile } from "../../src/host/installation.ts";
import type { StandInStore } from "../charmhub/stand-in.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import type { Suite } from "./expected.ts";

const run = promisify(execFile);
export const here = packageFile("test/judges");
/** The machines have this one too. */
export const python = "/usr/bin/python3";
const suiteMs = 15 * 60_000;

export interface Verdict {
  /** By test. */
  readonly outcomes: Readonly<Record<string, string>>;
  readonly output: string;
}

export async function pytest(
  program: string,
  tests: readonly string[],
  cwd: string,
  environment: NodeJS.ProcessEnv,
  leftOut: readonly string[],
): Promise<Verdict> {
  const report = join(cwd, `outcomes-${randomUUID()}.json`);
  const env = { ...environment, JUDGE_OUTCOMES: report, JUDGE_LEAVE_OUT: leftOut.join(" ") };
  const args = ["-m", "pytest", "-p", "outcomes", "-q", "--tb=native", "--show-capture=no", ...tests];
  // pytest exits with 1 for an expected failure too, so the outcomes decide.
  const { stdout, stderr } = await run(program, args, { cwd, env, timeout: suiteMs }).catch((error) => error);
  return { outcomes: existsSync(report) ? JSON.parse(readFileSync(report, "utf8")) : {}, output: stdout + stderr };
}

export class Court {
  readonly #judges: string;
  readonly #store: StandInStore;
  readonly #sandbox: Sandbox;
  readonly #env: NodeJS.ProcessEnv;

  constructor(judges: string, store: StandInStore) {
    this.#judges = judges;
    this.#store = store;
    this.#sandbox = new Sandbox({ CHARMHUB_URL: store.url });
    const { folder, data } = this.#sandbox;
    this.#env = {
      PATH: `${join(folder, "bin")}:${process.env.PATH}`,
      HOME: folder,
      LANG: "C.UTF-8",
      JUJU_DATA: data,
      GRIGRI_DATA: data,
      GRIGRI_JUDGES: judges,
      CHARMHUB_URL: store.url,
      PYTHONPYCACHEPREFIX: join(folder, "pycache"),
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
      PYTHONPATH: [here, join(judges, "jubilant"), join(judges, "ops-3.8")].join(":"),
    };
  }

  async open(): Promise<void> {
    mkdirSync(this.#path("bin"));
    symlinkSync(packageFile("bin/grigri"), this.#path("bin/juju"));
    this.#copyTests();
    const jubilantCharm = (name: string): Promise<unknown> => {
      const source = this.#path("jubilant/integration/charms", name);
      return this.#pack(source, join(source, `${name}.charm`), ["ops-3.8"]);
    };
    await Promise.all([
      this.#sandbox.run("bootstrap", "local", "judges"),
      ...["testapp", "testdb"].map(jubilantCharm),
      this.#publish("any-charm", join(this.#judges, "any-charm"), ["ops-3.8", "charmhelpers", "packaging"]),
      this.#publish("ubuntu", join(this.#judges, "charm-ubuntu"), ["ops-3.8"]),
      this.#publish("snappass-test", join(here, "charms/snappass-test"), []),
    ]);
  }

  async hear({ judge, file, exceptions = {} }: Suite): Promise<Verdict> {
    const leftOut = Object.keys(exceptions).filter((test) => exceptions[test]?.outcome === "not run");
    // Only the conda Python has what ops 3.8 imports, and only Debian's has the `cryptography` that jubilant's tests do.
    const program = judge === "ops" ? join(this.#judges, "python/bin/python3") : python;
    const verdict = await pytest(program, [file], this.#path(judge, "integration"), this.#env, leftOut);
    this.#sandbox.census.processes();
    return verdict;
  }

  /** Rejects if the controller leaves anything on the host. */
  close(): Promise<void> {
    return this.#sandbox.close().finally(() => this.#store.close());
  }

  #path(...parts: string[]): string {
    return join(this.#sandbox.folder, ...parts);
  }

  #copyTests(): void {
    const copy = (from: string, to: string): void => cpSync(from, this.#path(to), { recursive: true });
    copy(join(this.#judges, "jubilant/tests/integration"), "jubilant/integration");
    copy(join(this.#judges, "ops-3.8/test/integration"), "ops/integration");
    copy(join(here, "conftest.py"), "ops/integration/conftest.py");
    for (const file of ["conftest.py", "test_charms.py"]) copy(join(here, file), `charms/integration/${file}`);
  }

  #pack(source: string, archive: string, libraries: readonly string[]): Promise<unknown> {
    return run(python, [join(here, "pack.py"), source, archive, ...libraries], { env: this.#env });
  }

  async #publish(name: string, source: string, libraries: readonly string[]): Promise<void> {
    const archive = this.#path("store", `${name}.charm`);
    await this.#pack(source, archive, libraries);
    const { stdout: base } = await run("sh", ["-c", '. /etc/os-release && printf %s "$ID@$VERSION_ID"']);
    await this.#store.publish({ name, archive: readFileSync(archive), bases: [base] });
  }
}
