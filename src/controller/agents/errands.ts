/** What the controller has asked of an agent on one channel, and has not had an answer to. */
import * as z from "zod";
import { formatDuration } from "../../base/duration.ts";
import { errorCodes, GrigriError } from "../../base/errors.ts";
import type { Channel } from "../../base/ports.ts";
import type { ControllerMessage, Errand } from "../../protocol/agent.ts";
import type { Context } from "../context.ts";

/** Longer than any that the errand keeps for itself. Work for LXD may begin with installing it. */
const deadlinesMs: Readonly<Record<Errand, number>> = {
  upgrade: 3_600_000,
  lxd: 3_600_000,
  uninstall: 300_000,
  clock: 3000,
  controller: 300_000,
  trust: 60_000,
};

const words = z.string().transform((text) => text.slice(0, 4000));
const errandReply = z.object({
  reply: z.number(),
  result: z.unknown().optional(),
  error: z
    .object({
      code: z.enum(errorCodes).catch("internal"),
      message: words,
      detail: words.optional(),
      hint: words.optional(),
    })
    .optional(),
});

export class Errands {
  readonly #channel: Channel;
  readonly #machine: string;
  readonly #context: Context;
  readonly #pending = new Map<number, (error: GrigriError | undefined, result?: unknown) => void>();
  #serial = 0;
  #ended = false;

  constructor(channel: Channel, machine: string, context: Context) {
    this.#channel = channel;
    this.#machine = machine;
    this.#context = context;
  }

  async send(errand: Errand, request: unknown): Promise<unknown> {
    const { state, ports } = this.#context;
    // The answer to hello waits for a commit too, and the agent takes no errand before it has that.
    await state.durable();
    await new Promise<void>((resolve) => ports.clock.soon(resolve));
    if (this.#ended) throw this.#gone();
    const serial = ++this.#serial;
    return new Promise((resolve, reject) => {
      const late = `the agent of machine ${this.#machine} did not answer within ${formatDuration(deadlinesMs[errand])}`;
      const cancel = ports.clock.after(deadlinesMs[errand], () =>
        this.#pending.get(serial)?.(new GrigriError("timeout", late)),
      );
      this.#pending.set(serial, (error, result) => {
        cancel();
        this.#pending.delete(serial);
        if (error) reject(error);
        else resolve(result);
      });
      this.#channel.send({ errand, serial, request } satisfies ControllerMessage);
    });
  }

  /** Returns whether the message was an answer. */
  take(message: unknown): boolean {
    if (typeof message !== "object" || message === null || !("reply" in message)) return false;
    const { data } = errandReply.safeParse(message);
    if (data) this.#pending.get(data.reply)?.(data.error && GrigriError.fromJSON(data.error), data.result);
    return data !== undefined;
  }

  end(): void {
    this.#ended = true;
    for (const settle of [...this.#pending.values()]) settle(this.#gone());
  }

  #gone(): GrigriError {
    return new GrigriError("unreachable", `the agent of machine ${this.#machine} left before it answered`);
  }
}
