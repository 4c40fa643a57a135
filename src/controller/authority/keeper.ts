/** Hands the authorities to agents and clients, and replaces one that is near its end. */
import { describeError, hasCode } from "../../base/errors.ts";
import type { LogLevel } from "../../base/log.ts";
import type { Cancel } from "../../base/ports.ts";
import { same } from "../../base/records.ts";
import { fingerprintsOf } from "../../host/certificate-chain.ts";
import { expiryOf } from "../../host/health.ts";
import { inStage } from "../../model/authorities.ts";
import type { Model } from "../../model/world.ts";
import type { Context } from "../context.ts";
import type { AuthorityPort } from "./port.ts";
import { begin, finish, present } from "./rotation.ts";

const yearMs = 365 * 86_400_000;
/** Before the authority's end. The year between is for outside programs to get the new one. */
const beginWithinMs = 2 * yearMs;
const finishWithinMs = yearMs;
const tendEveryMs = 600_000;
const retryMs = 15_000;

type Log = (level: LogLevel, message: string) => void;

export class AuthorityKeeper {
  readonly #context: Context;
  readonly #log: Log;
  /** One errand at a time for each machine, so that they cannot overtake each other. */
  readonly #told = new Set<string>();
  #offer = { pem: "", fingerprints: [] as string[] };
  #cancel: Cancel = () => {};
  #dueAt = Number.POSITIVE_INFINITY;
  #stopped = false;

  constructor(context: Context, log: Log) {
    this.#context = context;
    this.#log = log;
    if (!context.ports.authority) return;
    context.state.onChange((changes) => {
      for (const { table, before, after } of changes) {
        if (table !== "authorities" || before?.stage === after?.stage) continue;
        const [name] = fingerprintsOf((after ?? before)?.cert ?? "");
        log("INFO", `authority ${name} is ${after ? `now ${after.stage}` : "dropped"}`);
        this.#tendIn(0);
      }
    });
    this.#tendIn(0);
  }

  arrived(model: Model, machine: string): void {
    void this.#tell(model, machine);
  }

  /** Notes what the user's client has, and returns what it should have instead. */
  meet(user: string, held: readonly string[]): string | undefined {
    const { world, state } = this.#context;
    const { authorities } = world.tables;
    const offer = authorities.size > 0 ? this.#offered() : undefined;
    if (!offer) return undefined;
    if (!same(held, offer.fingerprints)) return offer.pem;
    const newest = inStage(authorities.all(), "next") ?? inStage(authorities.all(), "current");
    if (newest && !newest.users.includes(user)) {
      const users = [...newest.users.filter((each) => world.tables.accounts.get(each)), user];
      try {
        state.transact(() => authorities.update(newest, { users }));
      } catch {
        // As on a full disk. The call itself may only read, and the user's next is noted.
      }
    }
    return undefined;
  }

  stop(): void {
    this.#stopped = true;
    this.#cancel();
  }

  /** Nothing, while the server has yet to catch up with the rows. */
  #offered(): Readonly<{ pem: string; fingerprints: readonly string[] }> | undefined {
    const pem = this.#context.ports.authority?.trusted;
    if (pem !== this.#context.world.controller.caCert) return undefined;
    if (pem !== this.#offer.pem) this.#offer = { pem, fingerprints: fingerprintsOf(pem) };
    return this.#offer;
  }

  #tendIn(ms: number): void {
    const { clock, authority } = this.#context.ports;
    if (this.#stopped || !authority || clock.steady() + ms >= this.#dueAt) return;
    this.#cancel();
    this.#dueAt = clock.steady() + ms;
    this.#cancel = clock.after(ms, () => {
      this.#dueAt = Number.POSITIVE_INFINITY;
      this.#tendIn(tendEveryMs);
      this.#tend(authority).catch((error) => this.#retry("cannot renew the controller's certificates", error));
    });
  }

  async #tend(authority: AuthorityPort): Promise<void> {
    const context = this.#context;
    await present(context);
    const leftMs = expiryOf("", authority.signer.cert, "").to - context.ports.clock.now();
    if (!this.#stopped && leftMs < beginWithinMs) await begin(context);
    if (!this.#stopped && leftMs < finishWithinMs) await finish(context, false);
    for (const model of context.world.models()) for (const id of model.machines.keys()) void this.#tell(model, id);
  }

  async #tell(model: Model, id: string): Promise<void> {
    const { world, state, engine } = this.#context;
    const [offer, machine] = [this.#offered(), model.machines.get(id)];
    const held = machine?.facts?.authorities;
    // An agent that names none is from before there were rotations, and is upgraded first.
    if (this.#stopped || !offer || !held || same(held, offer.fingerprints)) return;
    const { uuid, name } = model.row;
    const key = `${uuid} ${id}`;
    if (this.#told.has(key) || engine.view(model).awaySince(id) !== null) return;
    this.#told.add(key);
    try {
      await this.#context.askAgent(model, id, "trust", offer.pem).finally(() => this.#told.delete(key));
      const now = world.model(uuid)?.machines.get(id);
      if (this.#stopped || !now?.facts || now.instance !== machine.instance) return;
      const facts = { ...now.facts, authorities: offer.fingerprints };
      state.transact(() => model.machines.update(now, { facts }));
      // The offer may have changed meanwhile.
      await this.#tell(model, id);
    } catch (error) {
      // It may be back already, and have been passed over because this errand was still out.
      if (hasCode(error, "unreachable")) this.#tendIn(retryMs);
      else this.#retry(`cannot give machine ${name}:${id} the controller's authority`, error);
    }
  }

  #retry(what: string, error: unknown): void {
    if (this.#stopped) return;
    this.#log("WARNING", `${what}: ${describeError(error)}`);
    this.#tendIn(retryMs);
  }
}
