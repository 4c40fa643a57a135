/** All that the agent's logic needs from its machine. The real ones are in system/; the simulator has its own. */

import type { AgentRelease } from "../base/instances.ts";
import type { LogEntry, LogLevel } from "../base/log.ts";
import type { Channel, Clock, Random } from "../base/ports.ts";
import type { Values } from "../base/tasks.ts";
import type { StorageContext } from "../base/volumes.ts";
import type { Errand, HookRun, MachineFacts, Outcome, TaskOutcome, TaskRun } from "../protocol/agent.ts";
import type { MachineSettings } from "../protocol/machine-settings.ts";
import type { ResourceFile } from "../protocol/resources.ts";
import type { SpoolFile } from "./log-spool.ts";

export interface AgentPorts {
  readonly clock: Clock;
  readonly random: Random;
  /** One try at the controller's addresses. Rejects if none answers. */
  connect(): Promise<Channel>;
  facts(): MachineFacts;
  /** Names the part of the boot that hooks must still wait for. Absent on machines that boot no image. Never rejects. */
  bootingFor?(): Promise<string | undefined>;
  /**
   * Makes the machine honour them, or until it has `booted`, those that cannot wait. Harmless if repeated. Absent on a
   * machine that is only a folder of its host.
   */
  configure?(settings: MachineSettings, how: { note: Note; booted: boolean }): Promise<void>;
  errand(errand: Errand, request: unknown, note: Note): Promise<unknown>;
  /** Ends the agent for good, after an uninstall. Absent where there can be none. */
  end?(): void;
  /** Resolves once the reboot is sure to come. The agent then stops. */
  reboot(): Promise<void>;
  /** Absent where the agent cannot be replaced. */
  readonly program?: AgentProgram;
  /** Keeps the addresses of the controller's members, for every later `connect`. */
  learn?(addresses: readonly string[]): void;
  readonly saved: SavedState;
  readonly runner: HookRunner;
  readonly storage: MachineStorage;
  /** The machine's own log, which also gets what cannot be sent to the controller. Never throws. */
  log(entry: LogEntry): void;
  /** Holds unacknowledged log entries for the next agent. */
  readonly logSpool?: SpoolFile;
}

export interface AgentProgram {
  describe(): AgentRelease;
  /** It has heard from the controller, which ends its trial if it is on one. */
  cameUp(): void;
  /** Resolves once the program is on disk, and matches its hash. `auth` is `user:password`. */
  fetch(sha256: string, auth: string): Promise<void>;
  /** Puts it on trial at the next start. Survives a power cut once it returns. */
  choose(sha256: string): void;
  restart(): void;
}

export interface Identity {
  readonly version: 1;
  /** The attempt that the credential was made for. */
  readonly attempt: string;
  readonly credential: string;
  /** The newest seen, or 0. */
  readonly epoch: number;
}

/** The latest run: under way, with what `HookRunner.kill` needs, or over. */
export type RunRecord = { readonly version: 1; readonly id: number } & (
  | { readonly processes: string }
  | { readonly outcome: Outcome }
);

/** Likewise for a task. It is kept for as long as the task is assigned. */
export type TaskRecord = { readonly version: 1; readonly id: number } & (
  | { readonly processes: string }
  | { readonly outcome: TaskOutcome }
);

export interface TaskExit {
  /** As a shell would give it. */
  readonly code: number;
  /** In words, as in `exit status 1`. */
  readonly ending: string;
  /** `stdout` and `stderr` unless they are empty, and the encoding of one that is not text. */
  readonly output: Values;
}

export interface SavedState {
  readIdentity(): Identity | undefined;
  /** Survives a power cut once it returns. */
  writeIdentity(identity: Identity): void;
  readRun(): RunRecord | undefined;
  /** Survives the agent's death once it returns. A power cut may lose it. */
  writeRun(record: RunRecord): void;
  readTasks(): TaskRecord[];
  /** Survives a power cut once it returns, which is what keeps a task from running twice. */
  writeTask(record: TaskRecord): void;
  dropTask(id: number): void;
}

export interface HookRunner {
  /** Gives the unit its folder and charm, if it has none yet. `unreachable` and `unavailable` are tried again. */
  prepare(run: HookRun, download: { readonly credential: string; readonly signal: AbortSignal }): Promise<void>;
  /** Puts the file in the unit's folder, unless it is there, and gives its path. */
  fetchResource(
    run: HookRun,
    file: ResourceFile,
    download: { readonly credential: string; readonly signal: AbortSignal },
  ): Promise<string>;
  /** Removes the files of every other unit. */
  keepOnly(units: readonly string[]): Promise<void>;
  /** Resolves when the hook has exited with 0, or if there is no such hook. Otherwise rejects with the reason. */
  run(run: HookRun, host: HookHost): Promise<void>;
  /** Resolves however it exits. Rejects with the reason if it cannot start. */
  runTask(task: TaskRun, host: HookHost): Promise<TaskExit>;
  /** Ends what is left of a run, which an earlier agent may have started. Resolves when it is gone. */
  kill(processes: string): Promise<void>;
  /** Makes what the unit's hooks wrote survive a power cut, in its storage too. */
  flush(run: HookRun): Promise<void>;
}

export type Note = (level: LogLevel, message: string) => void;

/** The units' storage, by id. Each call may be repeated, or cut short by a crash, and no two overlap. */
export interface MachineStorage {
  /** Makes each usable, and gives them back in the same order with the locations that they really have. */
  prepare(wanted: readonly StorageContext[], how: { note: Note; signal: AbortSignal }): Promise<StorageContext[]>;
  /** Flushes and unmounts them, which `prepare` undoes. Unless `lazily`, rejects if one is in use, and says by what. */
  release(ids: readonly string[], how: { note: Note; lazily: boolean }): Promise<void>;
  /** Deletes the data that these keep on the machine itself. They have been released. */
  discard(ids: readonly string[]): Promise<void>;
  /** Releases all others lazily, discards them and forgets them. */
  keepOnly(ids: readonly string[], note: Note): Promise<void>;
}

/** What the agent does for a hook while it runs. */
export interface HookHost {
  /** The hook's `JUJU_CONTEXT_ID`. */
  readonly context: string;
  /** Call with a name for `kill` before the charm's code runs. If it throws, that code must not run. */
  started(processes: string): void;
  output(stream: "stdout" | "stderr", line: string): void;
  /** Never rejects. YAML is loaded on first use, so a caller on a virtual clock should keep to JSON. */
  tool(name: string, args: readonly string[], io: ToolIo): Promise<ToolResult>;
}

/** The calling process's input and files. Paths are relative to its working directory. */
export interface ToolIo {
  readStdin(): Promise<string>;
  readFile(path: string, encoding?: "base64"): Promise<string>;
  writeFile(path: string, text: string): Promise<void>;
}

export interface ToolResult {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}
