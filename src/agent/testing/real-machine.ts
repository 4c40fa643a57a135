/** A real agent process in a folder of its own, with a scripted controller on a real TLS socket. */
import { type ChildProcess, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { type WebSocket, WebSocketServer } from "ws";
import { ZipFile } from "yazl";
import type { LogEntry } from "../../base/log.ts";
import type { Certificates } from "../../host/certificates.ts";
import type { AgentCall, AgentRequest, Assignment, HookRun, Outcome } from "../../protocol/agent.ts";
import { routes } from "../../protocol/wire.ts";
import { agentFolder } from "../system/layout.ts";
import { sampleRun, sampleSeed } from "./samples.ts";

export class RealMachine {
  /** Too long for a socket address, and awkward for a shell. */
  readonly root: string;
  readonly log: LogEntry[] = [];
  readonly archives = new Map<string, Buffer>();
  readonly answers: Partial<Record<AgentCall, unknown>> = { hello: { epoch: 1 }, "read-state": {}, "read-bag": {} };
  /** The Authorization header of each. */
  readonly downloads: string[] = [];
  readonly #program: string;
  readonly #server: Server;
  readonly #calls = new EventEmitter();
  readonly #agents: ChildProcess[] = [];
  #socket: WebSocket | undefined;
  #assignment: Assignment = { units: [], run: null };
  #lastRun = 0;

  constructor(folder: string, program: string, { authority, server }: Certificates) {
    this.root = join(folder, `it's ${"long ".repeat(20)}`);
    this.#program = program;
    const own = agentFolder(this.root);
    mkdirSync(own, { recursive: true });
    symlinkSync(folder, join(own, "controller"));
    const addresses = ["unix:nobody.sock", ...sampleSeed.addresses];
    writeFileSync(join(own, "seed.json"), JSON.stringify({ ...sampleSeed, caCert: authority.cert, addresses }));
    this.#server = createServer(server, (request, response) => {
      this.downloads.push(request.headers.authorization ?? "");
      response.end(this.archives.get(request.url?.slice(routes.charm.length) ?? ""));
    }).listen(join(folder, "api.sock"));
    new WebSocketServer({ server: this.#server, path: routes.agent }).on("connection", (socket) => {
      this.#socket = socket.on("message", (data) => this.#answer(JSON.parse(data.toString()))).on("error", () => {});
    });
  }

  startAgent(): ChildProcess {
    const agent = spawn(process.execPath, [this.#program, "--root", this.root], { stdio: ["ignore", 2, "pipe"] });
    this.#agents.push(agent);
    return agent;
  }

  async endAgents(signal: NodeJS.Signals): Promise<void> {
    for (const agent of this.#agents.splice(0)) if (agent.kill(signal)) await once(agent, "exit");
  }

  async close(): Promise<void> {
    await this.endAgents("SIGTERM");
    this.#server.close();
  }

  /** Gives the archive's hash. No file has the run bit. */
  async addCharm(files: Readonly<Record<string, string>>): Promise<string> {
    const zip = new ZipFile();
    for (const [path, text] of Object.entries({ "metadata.yaml": "name: web\n", ...files })) {
      zip.addBuffer(Buffer.from(text), path, { mode: 0o100644 });
    }
    zip.end();
    const archive = await buffer(zip.outputStream);
    const sha256 = createHash("sha256").update(archive).digest("hex");
    this.archives.set(sha256, archive);
    return sha256;
  }

  assign(assignment: Assignment): void {
    this.#assignment = assignment;
    this.#socket?.send(JSON.stringify({ assignment }));
  }

  async run(details: Partial<HookRun>): Promise<Outcome> {
    const run = sampleRun({ id: ++this.#lastRun, ...details });
    this.assign({ units: [run.unit], run });
    const [outcome] = await once(this.#calls, `finish ${run.id}`);
    return outcome;
  }

  #answer({ id, call, params }: AgentRequest): void {
    const { entries = [], run, outcome } = params as { entries?: LogEntry[]; run?: number; outcome?: Outcome };
    this.log.push(...entries);
    this.#socket?.send(JSON.stringify({ id, result: this.answers[call] ?? null }));
    if (call === "hello") this.assign(this.#assignment);
    this.#calls.emit(`${call} ${run}`, outcome);
  }
}
