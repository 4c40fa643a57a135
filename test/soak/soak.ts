/** One controller's life: random commands with faults among them, a check-up after each round, and a teardown. */
import { cpSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { packageFile } from "../../src/host/installation.ts";
import type { StatusDocument } from "../../src/protocol/status.ts";
import { Model } from "../e2e/harness/model.ts";
import type { Result } from "../e2e/harness/sandbox.ts";
import type { Chance } from "../sim/scheduler.ts";
import { checkUp, evidence, readLogs, recoveryMs, type Subject } from "./checks.ts";
import type { Diary } from "./diary.ts";
import { type Ground, pickWeighted } from "./ground.ts";
import { immediateFacts, Ledger } from "./ledger.ts";
import { movesIn } from "./moves.ts";

export const controllerName = "soak";
const commandsInRound = 15;
/** For each command. */
const odds = { killedClient: 0.15, fault: 0.35 };
/** For each round. */
const oddsOfNewModel = 0.2;
const mostLookAlikes = 2;

export interface Plan {
  readonly minutes: number;
  /** The mean rest between commands. */
  readonly pauseMs: number;
}

export class Soak implements Subject {
  readonly ground: Ground;
  readonly diary: Diary;
  model: Model;
  ledger: Ledger;
  readonly #chance: Chance;
  /** How long each command took when it last ran to its end, so that a kill can land anywhere in it. */
  readonly #tookMs = new Map<string, number>();
  #words = 0;

  constructor(ground: Ground, chance: Chance, diary: Diary) {
    this.ground = ground;
    this.#chance = chance;
    this.diary = diary;
  }

  async run({ minutes, pauseMs }: Plan): Promise<void> {
    const [cloud, ...flags] = this.ground.cloud;
    await this.#insist(["bootstrap", cloud, controllerName, ...flags]);
    await this.#addModel();
    const endsAt = performance.now() + minutes * 60_000;
    const copied = new Set<string>();
    while (performance.now() < endsAt) {
      for (let step = 0; step < commandsInRound && performance.now() < endsAt; step++) {
        await this.#step();
        await pause(this.#chance.between(0, 2 * pauseMs));
      }
      this.diary.write("check-up");
      const hasSettled = await checkUp(this);
      const original = this.#chance.pick((await this.ground.instances()).filter(({ name }) => !copied.has(name)));
      if (hasSettled && original && copied.size < mostLookAlikes) {
        copied.add(original.name);
        await this.ground.addLookAlike(original);
      }
      if (hasSettled && (performance.now() > endsAt || !this.#chance.happens(oddsOfNewModel))) continue;
      await this.#insist(["destroy-model", this.model.name, "--no-prompt", "--destroy-storage"], /not found/);
      await this.#addModel();
    }
    await readLogs(this);
  }

  async tearDown(): Promise<void> {
    const flags = ["--destroy-all-models", "--destroy-storage", "--no-prompt"];
    await this.#insist(["destroy-controller", controllerName, ...flags], /not found/);
    const changed = (await this.ground.meddlings()).map((line) => `a user's instance was changed: ${line}`);
    const faults = [...changed, ...(await this.ground.leftovers()).map((line) => `left behind: ${line}`)];
    if (faults.length > 0) this.diary.found(faults.join("\n"));
  }

  async #addModel(): Promise<void> {
    this.model = new Model(this.ground.sandbox, `m${this.#words++}`);
    this.ledger = new Ledger();
    await this.#insist(["add-model", this.model.name], /already exists/);
    await this.#insist(["switch", this.model.name]);
  }

  async #step(): Promise<void> {
    const status = await this.#look();
    const word = `w${this.#words++}`;
    const charm = (): string => {
      const folder = dirname(this.ground.sandbox.write("charm/build", word));
      cpSync(packageFile("test/soak/charm"), folder, { recursive: true });
      return folder;
    };
    const moves = movesIn({ chance: this.#chance, ground: this.ground, status, word, charm });
    for (;;) {
      const [command, make] = pickWeighted(this.#chance, moves);
      const move = make();
      if (!move) continue;
      const { status: exit } = await this.#command([command, ...move.args], 1);
      return this.ledger.note(move.claims ?? {}, exit === 0);
    }
  }

  /** Waits for the controller to come back by itself, and checks what it has acknowledged. */
  async #look(): Promise<StatusDocument> {
    for (const deadline = performance.now() + recoveryMs; ; await pause(3000)) {
      const { status, stdout, stderr } = await this.model.attempt("status", "--format=json");
      this.diary.searchForBugs("status", stderr);
      if (status !== 0 && performance.now() > deadline) throw new Error(`the controller is not back:\n${stderr}`);
      if (status !== 0) continue;
      const facts = immediateFacts(JSON.parse(stdout));
      const breaches = this.ledger.breaches(facts);
      if (breaches.length > 0) this.diary.found(breaches.join("\n"), await evidence(this.model));
      this.ledger.note(facts, true);
      return JSON.parse(stdout);
    }
  }

  /** Repeats a command that promises to finish its job that way. `done` is its refusal when an earlier try has. */
  async #insist(args: readonly string[], done?: RegExp): Promise<void> {
    for (let tries = 0, deadline = 0; ; tries++, await pause(3000)) {
      const hostility = tries < 2 ? 2 : 0;
      if (hostility > 0) deadline = performance.now() + recoveryMs;
      const { status, stderr } = await this.#command(args, hostility);
      if (status === 0 || (tries > 0 && done?.test(stderr))) return;
      if (!hostility && performance.now() > deadline) throw new Error(`${args[0]} keeps failing:\n${stderr}`);
    }
  }

  /** Runs a command, perhaps killing it, and perhaps with a fault during it or just after. */
  async #command(args: readonly string[], hostility: number): Promise<Result> {
    const [chance, [command]] = [this.#chance, args];
    const usualMs = this.#tookMs.get(command) ?? (/^(bootstrap|destroy-)/.test(command) ? 8000 : 500);
    const isDoomed = chance.happens(odds.killedClient * hostility);
    const limitMs = isDoomed ? chance.between(Math.ceil(usualMs / 3), usualMs) : recoveryMs;
    // Half of them land in the command, and the rest in the work that it starts.
    const faultAfterMs = chance.between(0, usualMs) + (chance.happens(0.5) ? chance.between(0, 4000) : 0);
    const fault = chance.happens(odds.fault * hostility) && this.#strike(faultAfterMs);

    this.diary.write(`$ grigri ${args.join(" ")}`);
    const began = performance.now();
    const result = await this.ground.sandbox.attempt(args, "", limitMs);
    const tookMs = Math.ceil(performance.now() - began);
    const outcome = result.status === null ? "killed" : result.status === 0 ? "done" : "failed";
    this.diary.write(`${outcome} after ${tookMs} ms\n${result.stderr}`);
    this.diary.count("commands", command);
    this.diary.count("outcomes", outcome);
    this.diary.searchForBugs(`grigri ${command}`, result.stderr);
    if (outcome === "done" && !fault) this.#tookMs.set(command, tookMs);
    if (outcome === "killed" && isDoomed) this.diary.count("faults", "client");
    if (tookMs >= recoveryMs) this.diary.found(`grigri ${args.join(" ")} hung`, result.stderr);
    if (result.status === 2) this.diary.found(`grigri ${args.join(" ")} is a wrong command line`, result.stderr);
    await fault;
    return result;
  }

  async #strike(afterMs: number): Promise<void> {
    const [name, fault] = pickWeighted(this.#chance, this.ground.faults);
    await pause(afterMs);
    this.diary.write(`fault: ${name}`);
    if (await fault()) this.diary.count("faults", name);
    else this.diary.write("it found nothing to hit");
  }
}
