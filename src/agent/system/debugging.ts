/**
 * Lends a unit's hooks and actions to a user's terminal. A session is a connection and nothing else, so none can
 * outlast its process. cli/debugging-session.pl is the other end. Fields are joined by NUL, in the frames of frames.ts.
 *
 *   session: a  attach: the version, a token, the unit, then the hooks to catch;  q  end the session with this token
 *   agent:   +  attached;  -  refused, with the reason;  r  run: the name, the folder, the file, then the environment
 *   session: p  its process group, which is held back;  agent: g  go;  session: x  its exit status
 */
import { rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import type { HookHost } from "../ports.ts";
import { frame, onFrames } from "./frames.ts";
import { socketPath } from "./layout.ts";
import { killGroup, nameGroup } from "./process-group.ts";
import type { ToolServer } from "./tool-server.ts";

const version = "1";

interface Session {
  readonly socket: Socket;
  readonly token: string;
  /** Empty for all of them. */
  readonly hooks: readonly string[];
  /** Gets the next answer, or undefined when the session ends. */
  hear?: (answer: number | undefined) => void;
  /** A parallel action has to wait for the terminal. */
  turn: Promise<unknown>;
}

/** `file` is absent if the charm has nothing to run for it. */
export type Caught = Readonly<{ unit: string; name: string; cwd: string; file: string | undefined; env: Strings }>;

export class DebugSessions {
  readonly #sessions = new Map<string, Session>();
  readonly #tools: ToolServer;

  constructor(path: string, tools: ToolServer) {
    this.#tools = tools;
    rmSync(path, { force: true });
    // An agent that cannot listen still runs hooks, and a session says that it cannot connect.
    createServer((socket) => this.#converse(socket))
      .on("error", () => {})
      .listen(socketPath(path))
      .unref();
  }

  /** Its exit status, or undefined if no session has taken it and it is to run as usual. */
  async offer(caught: Caught, host: HookHost): Promise<number | undefined> {
    const session = this.#sessions.get(caught.unit);
    if (!session || (session.hooks.length > 0 && !session.hooks.includes(caught.name))) return undefined;
    const running = session.turn.then(() => this.#lend(session, caught, host));
    session.turn = running.catch(() => {});
    return running;
  }

  async #lend(session: Session, { name, cwd, file = "", env }: Caught, host: HookHost): Promise<number | undefined> {
    const ask = (kind: string, ...fields: string[]): Promise<number | undefined> =>
      new Promise((resolve) => {
        session.hear = resolve;
        if (session.socket.destroyed) resolve(undefined);
        else session.socket.write(frame(kind, fields.join("\0")));
      });
    const leader = await ask("r", name, cwd, file, ...Object.entries(env).flat());
    if (leader === undefined) return undefined;
    const group = nameGroup(leader, host.context);
    try {
      host.started(group);
    } catch (error) {
      await killGroup(group);
      await ask("g");
      throw error;
    }
    host.output("stderr", `${name} is being debugged, and holds this machine's other hooks until it ends`);
    const stopServing = this.#tools.serve(host);
    const status = await ask("g");
    stopServing();
    if (status !== undefined) return status;
    await killGroup(group);
    throw new GrigriError("hook-failed", "its debugging session ended before it did");
  }

  #converse(socket: Socket): void {
    let attached: Readonly<{ unit: string; session: Session }> | undefined;
    socket.on("error", () => {});
    socket.on("close", () => {
      if (!attached) return;
      this.#sessions.delete(attached.unit);
      attached.session.hear?.(undefined);
    });
    onFrames(socket, ({ kind, body }) => {
      if (attached) {
        const number = Number(body.toString());
        if (Number.isInteger(number) && (kind === "x" || number > 1)) attached.session.hear?.(number);
        else socket.destroy();
        return;
      }
      const [spoken, token = "", unit = "", ...hooks] = body.toString().split("\0");
      const other = this.#sessions.get(unit);
      if (spoken !== version) socket.end(frame("-", "this machine's agent is of another release than this client"));
      else if (kind === "q") {
        if (other?.token === token) other.socket.destroy();
        socket.end(frame("+", ""));
      } else if (other) socket.end(frame("-", `${unit} is already being debugged: end that session first`));
      else {
        attached = { unit, session: { socket, token, hooks, turn: Promise.resolve() } };
        this.#sessions.set(unit, attached.session);
        socket.write(frame("+", ""));
      }
    });
  }
}
