/** Takes in another release, and tries it on a copy of the database while this one goes on serving. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeSync } from "node:fs";
import { describeError, GrigriError } from "../../base/errors.ts";
import { compareNames } from "../../base/names.ts";
import { grigriVersion } from "../../base/version.ts";
import type { ControllerFolder } from "../../host/controller-folder.ts";
import { packageFile } from "../../host/installation.ts";
import { ownProgram, type Program, type Release, Releases, releaseOf } from "../../host/upgrade-releases.ts";
import { World } from "../../model/world.ts";
import type { UpgradePlan, UpgradeState } from "../../protocol/upgrade.ts";
import { migrations } from "../../store/migrations.ts";
import { removeDatabase } from "../../store/sqlite.ts";
import { openJournal } from "../../store/sqlite-journal.ts";
import type { Upgrades } from "../ports.ts";
import type { Storage } from "./storage.ts";
import { startWithinMs } from "./upgrade-trial.ts";

/** Stops this daemon, and starts the release in its place. */
export type HandOver = (from: Release, to: Release) => void;

export const rehearsalFlag = "--rehearse";
/** Lets the reply go out first. */
const handOverAfterMs = 100;
const longestDetail = 1000;

/** `node controller.mjs FOLDER --rehearse`: migrates and loads the copy, and prints the format that it then has. */
export async function rehearse(folder: ControllerFolder): Promise<never> {
  try {
    const journal = openJournal(folder.path("rehearsalDatabase"));
    new World(await journal.load());
    await journal.close();
  } catch (error) {
    writeSync(2, describeError(error));
    process.exit(1);
  }
  writeSync(1, `${migrations.length}`);
  process.exit(0);
}

export class FolderUpgrades implements Upgrades {
  readonly #folder: ControllerFolder;
  readonly #releases: Releases;
  readonly #handOver: HandOver;
  readonly #copyTo: Storage["copyTo"];
  readonly #agentFile = packageFile("dist/agent.mjs");
  readonly agent = createHash("sha256").update(readFileSync(this.#agentFile)).digest("hex");
  #upgrading = false;

  constructor(folder: ControllerFolder, handOver: HandOver, copyTo: Storage["copyTo"]) {
    this.#folder = folder;
    this.#releases = new Releases(folder);
    this.#handOver = handOver;
    this.#copyTo = copyTo;
  }

  findAgent(sha256: string): string | undefined {
    return sha256 === this.agent ? this.#agentFile : undefined;
  }

  state(): UpgradeState {
    return { release: this.#current(), upgrading: this.#upgrading, failure: this.#releases.record()?.failure };
  }

  #current(): Release {
    return this.#releases.record()?.current ?? releaseOf(grigriVersion, ownProgram());
  }

  async begin(version: string, program: Program, dryRun: boolean): Promise<UpgradePlan> {
    const [from, to] = [this.#current(), releaseOf(version, program)];
    if (this.#upgrading) {
      throw new GrigriError("conflict", "another upgrade is under way", { hint: "try again when it has finished" });
    }
    if (from.id === to.id) return { from, to, migrations: 0 };
    if (compareNames(version, from.version) < 0) {
      throw new GrigriError("unsupported", `cannot go back from grigri ${from.version} to ${version}`, {
        hint: "this client is older than the controller; upgrade the client",
      });
    }
    this.#upgrading = true;
    let isHandingOver = false;
    try {
      if (!this.#releases.record()) this.#releases.pin();
      this.#releases.add(version, program);
      const plan = { from, to, migrations: await this.#rehearse(to) };
      if (dryRun) return plan;
      this.#releases.save({ current: from });
      isHandingOver = true;
      setTimeout(() => this.#handOver(from, { ...to, serial: (from.serial ?? 0) + 1 }), handOverAfterMs);
      return plan;
    } finally {
      this.#upgrading = isHandingOver;
      removeDatabase(this.#folder.path("rehearsalDatabase"));
      if (!isHandingOver) this.#releases.keepOnly(from);
    }
  }

  async #rehearse(release: Release): Promise<number> {
    const run = (program: keyof Program, failure: string, ...args: string[]): Promise<string> =>
      new Promise((resolve, reject) => {
        const limits = { timeout: startWithinMs, killSignal: "SIGKILL", maxBuffer: 2 ** 24 } as const;
        execFile(process.execPath, [this.#releases.path(release, program), ...args], limits, (error, out, words) => {
          if (!error) return resolve(out);
          const detail = lastWords(words) || (error.killed ? "it did not finish in time" : describeError(error));
          const hint = "nothing has changed, and the controller is still serving";
          reject(new GrigriError("preflight-failed", `grigri ${release.version} ${failure}`, { detail, hint }));
        });
      });
    await run("agent", "has an agent that does not start", "--version");
    await this.#copyTo(this.#folder.path("rehearsalDatabase"));
    const format = await run("controller", "failed on a copy of the database", this.#folder.root, rehearsalFlag);
    return Number(format) - migrations.length;
  }
}

/** A crash in a bundle prints its whole source line, and a stack. */
function lastWords(output: string): string {
  const lines = output.split("\n").filter((line) => line.length < longestDetail && /^\S/.test(line));
  return lines.slice(-5).join("\n");
}
