/** The connected agents. Each is sent its machine's assignment whenever that changes, once the change is on disk. */

import { asGrigriError, GrigriError, hasCode } from "../../base/errors.ts";
import { type Channel, sleep } from "../../base/ports.ts";
import { isOver } from "../../base/tasks.ts";
import { refuseOverCaps } from "../../model/caps.ts";
import { destinationOf } from "../../model/machines.ts";
import type { Change, Model, Moment } from "../../model/world.ts";
import { type AgentRequest, agentCalls, type ControllerMessage, type Errand } from "../../protocol/agent.ts";
import { type Context, parseParams } from "../context.ts";
import { assignmentFor } from "./assignment.ts";
import type { AgentContext } from "./caller.ts";
import { agentHandlers, type SessionCall } from "./calls.ts";
import { Errands } from "./errands.ts";
import { admit } from "./hello.ts";
import { Pace } from "./pace.ts";
import { membersFor } from "./seed.ts";
import { spreadFor } from "./spread.ts";
import { lagOf, Rollout } from "./upgrade-rollout.ts";

const helloMs = 10_000;
const fullDiskRetryMs = 2000;
/** More than a full backlog of log lines. An agent that has this many answers held back is not waiting for them. */
const mostHeldAnswers = 50_000;

type Answer = Readonly<{ result: unknown; waitMs?: number }>;

type Line = { readonly channel: Channel; isOpen: boolean; held: number };
type Session = Readonly<{ id: string; model: Model; machine: string; channel: Channel; errands: Errands; pace: Pace }>;

export class AgentSessions {
  readonly #context: Context;
  readonly #sessions = new Map<string, Session>();
  readonly #outdated = new Set<Session>();
  readonly #rollout: Rollout;
  readonly #arrived: (model: Model, machine: string) => void;
  #stopped = false;

  constructor(context: Context, arrived: (model: Model, machine: string) => void) {
    this.#arrived = arrived;
    this.#context = context;
    this.#rollout = new Rollout(context.ports.clock);
    context.ports.cluster?.onMove(() => {
      for (const session of this.#sessions.values()) this.#push(session);
    });
    context.state.onChange((changes) => {
      for (const change of changes) this.#follow(change);
    });
  }

  accept(channel: Channel): void {
    let session: Session | undefined;
    const line = { channel, isOpen: true, held: 0 };
    const cancelDeadline = this.#context.ports.clock.after(helloMs, () => channel.close());
    const answer = (request: AgentRequest): Answer => {
      if (session && this.#sessions.get(session.id) === session) return this.#answer(session, request);
      if (session || request.call !== "hello") throw new GrigriError("unauthorized", "say hello on a new connection");
      session = this.#open(channel, request.params);
      cancelDeadline();
      return { result: { epoch: this.#context.world.controller.epoch } };
    };
    channel.listen({
      message: (message) => void (session?.errands.take(message) || this.#reply(line, message, answer)),
      closed: () => {
        line.isOpen = false;
        session?.errands.end();
        cancelDeadline();
        if (session) this.#drop(session);
      },
    });
  }

  /** Sends the errand once. Rejects as `unreachable` if the agent is away, or leaves before it answers. */
  async ask({ row }: Model, machine: string, errand: Errand, request: unknown): Promise<unknown> {
    const session = this.#sessions.get(`${row.uuid} ${machine}`);
    if (!session) throw new GrigriError("unreachable", `the agent of machine ${machine} is not connected`);
    return session.errands.send(errand, request);
  }

  stop(): void {
    this.#stopped = true;
    for (const { channel } of [...this.#sessions.values()]) channel.close();
    this.#rollout.stop();
  }

  async #reply(line: Line, message: unknown, answer: (request: AgentRequest) => Answer): Promise<void> {
    const { channel } = line;
    const request = message as AgentRequest | null;
    if (typeof request?.id !== "number" || typeof request.call !== "string") return channel.close();
    if (this.#stopped || line.held > mostHeldAnswers) return channel.close();
    let reply: ControllerMessage;
    try {
      const { result, waitMs } = answer(request);
      reply = { id: request.id, result };
      if (waitMs) await this.#hold(line, waitMs);
    } catch (error) {
      // To a charm, a controller that can save nothing is one that is away: its tool waits, and does not fail.
      if (hasCode(error, "storage-failed") && this.#context.state.shortage === "none" && request.call !== "hello") {
        await this.#hold(line, fullDiskRetryMs);
        if (line.isOpen) void this.#reply(line, message, answer);
        return;
      }
      reply = { id: request.id, error: asGrigriError(error).toJSON() };
    }
    // An agent forgets the lines that we have acknowledged.
    if (request.call === "log") await this.#context.ports.logs.flushed?.();
    // If the commit fails the agent must not hear an answer, but ask the next controller again.
    await this.#context.state.durable().then(
      () => channel.send(reply),
      () => channel.close(),
    );
  }

  async #hold(line: Line, ms: number): Promise<void> {
    line.held++;
    await sleep(this.#context.ports.clock, ms);
    line.held--;
  }

  #open(channel: Channel, params: unknown): Session {
    const hello = parseParams(agentCalls.hello, "hello", params);
    const model = admit(this.#context, hello);
    const errands = new Errands(channel, hello.machine, this.#context);
    const session = {
      id: `${model.row.uuid} ${hello.machine}`,
      model,
      machine: hello.machine,
      channel,
      errands,
      pace: new Pace(),
    };
    const previous = this.#sessions.get(session.id);
    this.#sessions.set(session.id, session);
    previous?.channel.close();
    this.#context.engine.setAgent(model, hello.machine, true);
    this.#push(session);
    this.#rollout.arrived(session.id);
    this.#offerUpgrade(session);
    this.#arrived(model, hello.machine);
    return session;
  }

  #offerUpgrade(session: Session | undefined): void {
    const wanted = this.#context.ports.upgrades?.agent;
    if (session && wanted && lagOf(session.model.machines.get(session.machine), wanted) === "behind")
      this.#rollout.add(session.id, () => session.errands.send("upgrade", wanted));
  }

  #drop(session: Session): void {
    if (this.#sessions.get(session.id) !== session) return;
    this.#sessions.delete(session.id);
    this.#rollout.left(session.id);
    const [uuid = ""] = session.id.split(" ");
    if (!this.#stopped && this.#context.world.model(uuid))
      this.#context.engine.setAgent(session.model, session.machine, false);
  }

  #answer({ model, machine, pace }: Session, { call, params }: AgentRequest): Answer {
    if (!Object.hasOwn(agentHandlers, call))
      throw new GrigriError("unsupported", `this controller has no call "${call}"`);
    const handler = agentHandlers[call as SessionCall] as (context: AgentContext, params: unknown) => unknown;
    const parsed = parseParams(agentCalls[call], call, params);
    const { state, world } = this.#context;
    let changed: readonly Change[] = [];
    const guard = (changes: readonly Change[]): void => {
      refuseOverCaps(world, changes);
      changed = changes;
    };
    const work = (at: Moment): { context: AgentContext; result: unknown } => {
      const context = { ...this.#context, model, machine, at };
      return { context, result: handler(context, parsed) };
    };
    const { context, result } = state.transact(work, true, guard);
    return { result, waitMs: pace.charge(context, call, parsed, changed) };
  }

  #follow(change: Change): void {
    const on = (machine: string | undefined): Session | undefined => this.#sessions.get(`${change.model} ${machine}`);
    if (change.table === "models" && change.after && change.before?.config !== change.after.config) {
      for (const session of this.#sessions.values()) if (session.id.startsWith(change.key)) this.#push(session);
    }
    if (change.table === "machines" && change.before?.facts?.agent?.failure && !change.after?.facts?.agent?.failure)
      this.#offerUpgrade(on(change.key));
    if (change.table === "runs" || change.table === "reboots") this.#push(on(change.key));
    if (change.table === "tasks" && change.before && !isOver(change.before.status))
      this.#push(on(change.before.machine));
    if (change.table === "units" && !change.after) this.#push(on(change.before?.machine));
    if (change.table === "storage" && change.before?.unit && change.before.unit !== change.after?.unit)
      this.#push(on(this.#context.world.model(change.model ?? "")?.units.get(change.before.unit)?.machine));
    if (change.table === "machines" && change.before?.instance && change.before.instance !== change.after?.instance) {
      const session = on(change.key);
      if (!session) return;
      this.#drop(session);
      if (destinationOf(change.before)) this.#context.ports.clock.soon(() => void this.#dismiss(session.channel));
      else session.channel.close();
    }
  }

  /** After a crash before the commit, the next controller must still find the agent there to ask. */
  async #dismiss(channel: Channel): Promise<void> {
    await this.#context.state.durable().then(
      () => channel.send({ dismissed: true } satisfies ControllerMessage),
      () => undefined,
    );
    channel.close();
  }

  #push(session: Session | undefined): void {
    if (!session) return;
    if (this.#outdated.size === 0) this.#context.ports.clock.soon(() => void this.#send());
    this.#outdated.add(session);
  }

  async #send(): Promise<void> {
    const { state, ports } = this.#context;
    const current = [...this.#outdated].filter((session) => this.#sessions.get(session.id) === session);
    this.#outdated.clear();
    // Read first and then wait, so that what is sent is exactly what the commit covers.
    const assignments = current.map(({ model, machine, channel }) => ({
      channel,
      assignment: {
        ...assignmentFor(model, machine, ports.addresses()),
        ...membersFor(ports),
        ...spreadFor(Math.max(this.#sessions.size, model.machines.size)),
      },
    }));
    try {
      await state.durable();
    } catch {
      return;
    }
    for (const { channel, assignment } of assignments) channel.send({ assignment } satisfies ControllerMessage);
  }
}
