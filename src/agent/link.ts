/** The agent's side of the conversation with its controller, kept up over any number of connections. */
import { asGrigriError, describeError, GrigriError } from "../base/errors.ts";
import type { LogLevel } from "../base/log.ts";
import { backOff, type Cancel, type Channel } from "../base/ports.ts";
import { utf8Length } from "../base/text.ts";
import type {
  AgentCall,
  AgentParams,
  AgentRequest,
  AgentResults,
  AgentSeed,
  Assignment,
  ControllerMessage,
  Errand,
  ErrandReply,
} from "../protocol/agent.ts";
import { checkJsonShape } from "../protocol/json.ts";
import { limits, protocolVersion } from "../protocol/wire.ts";
import type { AgentPorts, Identity } from "./ports.ts";

const firstRetryMs = 50;
/** A controller on this host is cheap to ask, and someone is usually waiting for it. */
const retryCapMs = { local: 2000, remote: 10_000 };
const helloTimeoutMs = 30_000;

export interface ControllerCalls {
  /** Waits for as long as the controller is away, and rejects only with its answer. */
  call<C extends AgentCall>(call: C, params: AgentParams<C>): Promise<AgentResults[C]>;
}

interface LinkEvents {
  assigned(assignment: Assignment): void;
  /** The controller has said that this is not, or no longer, one of its machines. */
  dismissed(): void;
  errand(errand: Errand, request: unknown): Promise<unknown>;
  note(level: LogLevel, message: string): void;
}

interface PendingCall {
  readonly request: AgentRequest;
  resolve(result: unknown): void;
  reject(error: GrigriError): void;
}

export class ControllerLink implements ControllerCalls {
  readonly #seed: AgentSeed;
  readonly #ports: AgentPorts;
  readonly #events: LinkEvents;
  readonly #pending = new Map<number, PendingCall>();
  readonly #timers = new Set<Cancel>();
  #identity: Identity | undefined;
  #channel: Channel | undefined;
  /** Whether hello has succeeded on this channel. Until then nothing else is sent on it, or obeyed. */
  #greeted = false;
  #failures = 0;
  #redialMs = 0;
  #lastId = 0;
  #stopped = false;

  constructor(seed: AgentSeed, ports: AgentPorts, events: LinkEvents) {
    this.#seed = seed;
    this.#ports = ports;
    this.#events = events;
    const saved = ports.saved.readIdentity();
    // A disk cloned from another machine carries that machine's credential.
    this.#identity = saved?.attempt === seed.attempt ? saved : undefined;
    void this.#stayConnected();
  }

  get credential(): string {
    return this.#ensureIdentity().credential;
  }

  call<C extends AgentCall>(call: C, params: AgentParams<C>): Promise<AgentResults[C]> {
    return new Promise((resolve, reject) => {
      const request = { id: ++this.#lastId, call, params };
      // The controller hangs up on a larger message, which would then be sent again for ever.
      const text = JSON.stringify(request);
      checkJsonShape(text);
      if (utf8Length(text) > limits.requestBytes) {
        throw new GrigriError("too-large", `more than ${limits.requestBytes / 2 ** 20} MiB to send at once`);
      }
      this.#pending.set(request.id, { request, resolve: resolve as PendingCall["resolve"], reject });
      if (this.#greeted) this.#channel?.send(request);
    });
  }

  /** The wait before retry number `failures`. It never ends once the link has stopped. */
  pause(failures: number): Promise<void> {
    const local = isOnLocalCloud(this.#seed);
    const range = { firstMs: firstRetryMs, capMs: local ? retryCapMs.local : retryCapMs.remote };
    return new Promise((resolve) => this.#after(backOff(failures, range, this.#ports.random.fraction()), resolve));
  }

  stop(): void {
    this.#stopped = true;
    this.#greeted = false;
    for (const cancel of this.#timers) cancel();
    this.#channel?.close();
  }

  #after(ms: number, callback: () => void): Cancel {
    if (this.#stopped) return () => {};
    const cancel = this.#ports.clock.after(ms, () => {
      this.#timers.delete(cancel);
      callback();
    });
    this.#timers.add(cancel);
    return () => this.#timers.delete(cancel) && cancel();
  }

  async #stayConnected(): Promise<void> {
    let lastReason = "";
    while (!this.#stopped) {
      let reason = "the connection to the controller closed";
      try {
        const identity = this.#ensureIdentity();
        this.#channel = await this.#ports.connect();
        if (!this.#stopped) await this.#converse(this.#channel, identity);
      } catch (error) {
        reason = describeError(error);
      }
      this.#greeted = false;
      this.#channel?.close();
      this.#channel = undefined;
      if (this.#stopped) return;
      if (this.#failures === 0 || reason !== lastReason) this.#events.note("WARNING", `${reason}; trying again`);
      lastReason = reason;
      const turnMs = this.#redialMs && this.#redialMs * this.#ports.random.fraction();
      const turn = turnMs && new Promise<void>((resolve) => this.#after(turnMs, resolve));
      await this.pause(++this.#failures);
      if (turn) await turn;
    }
  }

  /** Resolves when the channel closes, and rejects if it has to be given up. */
  #converse(channel: Channel, identity: Identity): Promise<void> {
    const helloId = ++this.#lastId;
    let early: Assignment | undefined;
    let over = false;
    let cancelTimeout: Cancel = () => {};
    const receive = (message: ControllerMessage): void => {
      if ("assignment" in message) {
        this.#redialMs = message.assignment.redialMs ?? 0;
        if (this.#greeted) this.#events.assigned(message.assignment);
        else early = message.assignment;
      } else if ("errand" in message) {
        if (this.#greeted) void this.#runErrand(channel, message);
      } else if ("dismissed" in message) {
        this.#events.dismissed();
      } else if (message.id !== helloId) {
        this.#answer(message);
      } else if ("error" in message) {
        if (message.error.code === "unauthorized") this.#events.dismissed();
        throw new Error(`the controller refused this agent: ${describeError(GrigriError.fromJSON(message.error))}`);
      } else {
        cancelTimeout();
        this.#acceptGreeting(channel, identity, message.result as AgentResults["hello"]);
        if (early) this.#events.assigned(early);
      }
    };
    return new Promise<void>((resolve, reject) => {
      const giveUp = (error: unknown): void => {
        over = true;
        reject(error);
      };
      cancelTimeout = this.#after(helloTimeoutMs, () => giveUp(new Error("the controller did not answer hello")));
      channel.listen({
        message: (message) => {
          try {
            if (!over && !this.#stopped) receive(message as ControllerMessage);
          } catch (error) {
            giveUp(error);
          }
        },
        closed: resolve,
      });
      channel.send({ id: helloId, call: "hello", params: this.#hello(identity) } satisfies AgentRequest);
    }).finally(() => cancelTimeout());
  }

  async #runErrand(
    channel: Channel,
    { errand, serial, request }: Extract<ControllerMessage, { errand: Errand }>,
  ): Promise<void> {
    const outcome = await this.#events.errand(errand, request).then(
      (result) => ({ result: result ?? null }),
      (error) => ({ error: asGrigriError(error).toJSON() }),
    );
    if (channel === this.#channel) channel.send({ reply: serial, ...outcome } satisfies ErrandReply);
  }

  #hello({ credential, epoch }: Identity): AgentParams<"hello"> {
    const { model, machine, attempt, token } = this.#seed;
    const agent = this.#ports.program?.describe();
    const facts = { ...this.#ports.facts(), ...(agent && { agent }) };
    return { protocol: protocolVersion, epoch, model, machine, attempt, credential, token, facts };
  }

  #acceptGreeting(channel: Channel, identity: Identity, { epoch }: AgentResults["hello"]): void {
    if (epoch < identity.epoch) {
      throw new Error(`refusing a controller of epoch ${epoch}: this agent has already seen epoch ${identity.epoch}`);
    }
    if (epoch > identity.epoch) this.#saveIdentity({ ...identity, epoch });
    this.#ports.program?.cameUp();
    this.#greeted = true;
    this.#failures = 0;
    this.#events.note("INFO", "connected to the controller");
    for (const { request } of [...this.#pending.values()]) channel.send(request);
  }

  #answer(message: Extract<ControllerMessage, { id: number }>): void {
    const pending = this.#pending.get(message.id);
    if (pending === undefined) return;
    if ("error" in message && message.error.code === "unavailable") {
      // A controller that is stopping or reloading is as good as away: the call goes again on the next channel.
      throw GrigriError.fromJSON(message.error);
    }
    this.#pending.delete(message.id);
    if ("error" in message) pending.reject(GrigriError.fromJSON(message.error));
    else pending.resolve(message.result);
  }

  /** The credential is on disk before it is first used: enrolling with one that is then lost locks the machine out. */
  #ensureIdentity(): Identity {
    if (this.#identity) return this.#identity;
    const credential = this.#ports.random.hex(32);
    return this.#saveIdentity({ version: 1, attempt: this.#seed.attempt, credential, epoch: 0 });
  }

  #saveIdentity(identity: Identity): Identity {
    this.#ports.saved.writeIdentity(identity);
    this.#identity = identity;
    return identity;
  }
}

/** Only a `local` machine reaches its controller through a socket file. */
export function isOnLocalCloud({ addresses }: AgentSeed): boolean {
  return addresses.some((address) => address.startsWith("unix:"));
}
