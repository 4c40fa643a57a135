/** Commands and files on another machine, through the system's `ssh`. */

import { spawn } from "node:child_process";
import { GrigriError } from "../base/errors.ts";
import { shellQuote } from "../base/text.ts";
import { traced } from "./debug.ts";
import { errnoOf } from "./files.ts";

const keptOutput = 16_384;
/** ssh itself notices a silent peer within a minute. This allows for a runtime's copy over a slow line. */
const longestCallMs = 1_800_000;
/** What ssh exits with when the failure is its own. */
const sshFailed = 255;

export interface SshLogin {
  /** `user@host`. */
  readonly destination: string;
  /** Arguments of ssh that say how each side proves who it is. They outrank the settings made here. */
  readonly trust: readonly string[];
  /** Where the files that those name are. ssh would expand `%` and split at spaces in a whole path. */
  readonly folder?: string;
  /** How many characters of a command's output to keep, if not the usual number. */
  readonly keep?: number;
  /** The caller shows its calls under `--debug` itself. */
  readonly isTraced?: boolean;
}

export interface Outcome {
  readonly code: number;
  /** Both streams, and only their end. */
  readonly output: string;
}

/** From the least progress to the most. With any but `broken`, the command has not run. */
export const sshFaults = ["no-answer", "refused", "broken", "wrong-host-key", "denied"] as const;
export type SshFault = (typeof sshFaults)[number];

const signs: readonly (readonly [SshFault, RegExp])[] = [
  ["wrong-host-key", /Host key verification failed|no matching host key type/],
  ["denied", /Permission denied \(|Too many authentication failures/],
  // Since 9.5, only the last of these shows that sshd hung up before its greeting. UNKNOWN is behind a proxy.
  ["refused", /Connection refused|_exchange_identification|^Connection closed by (?!UNKNOWN)\S+ port/m],
  ["no-answer", /^ssh: connect to host|during banner exchange/m],
];

/** More precise than the fault, where ssh's words allow. */
export function particularCause(said: string): readonly [cause: string, hint: string] | undefined {
  if (said.includes("Too many authentication failures")) {
    const hint = 'name the right one in your SSH configuration, with "IdentityFile" and "IdentitiesOnly yes"';
    return ["your ssh offered more keys than its sshd will try", hint];
  }
  if (!/^Connection (closed|reset) by (?!UNKNOWN)\S+ port/m.test(said)) return undefined;
  const hint = "it may be starting or busy, or keeping this host out after failed logins: try again in a minute";
  return ["its sshd hung up", hint];
}

export class SshError extends GrigriError {
  readonly fault: SshFault;
  /** All of ssh's words. */
  readonly said: string;

  constructor(destination: string, said: string) {
    // The warning about a changed key is a page long, and advises removing the key that we know to be right.
    const lines = said.trim().split(/\r?\n/);
    super("unreachable", `cannot log in to ${destination} over SSH`, { detail: lines.at(-1) });
    this.fault = signs.find(([, sign]) => sign.test(said))?.[0] ?? "broken";
    this.said = said;
  }
}

export function shellWords(words: readonly string[]): string {
  return words.map(shellQuote).join(" ");
}

/** The command is visible in both process lists, so it must hold no secret. `input` may. */
export async function sshExec(login: SshLogin, command: readonly string[], input?: Uint8Array): Promise<Outcome> {
  const settings = ["BatchMode=yes", "ConnectTimeout=5", "ServerAliveInterval=15", "LogLevel=INFO"];
  const options = ["-T", ...login.trust, ...settings.flatMap((setting) => ["-o", setting])];
  // With the command's streams joined there, the second stream here is ssh's alone.
  const remote = `exec 2>&1; ${shellWords(command)}`;
  const args = [...options, "--", login.destination, remote];
  const running = runOpenSsh("ssh", args, login.folder, input, login.keep);
  const request = `ssh ${login.destination} ${command[0]}`;
  const { code, stdout, stderr } = await (login.isTraced
    ? running
    : traced(request, running, (end) => `status ${end.code}`));
  if (code === null)
    throw new SshError(login.destination, `${stderr}\nssh was ended by a signal, or for taking too long`);
  if (code === sshFailed && stderr !== "") throw new SshError(login.destination, stderr);
  return { code, output: stdout };
}

export function sshWriteFile(login: SshLogin, path: string, content: Uint8Array, mode: number): Promise<void> {
  return writeFileWith((command, input) => sshExec(login, command, input), login.destination, path, content, mode);
}

/** The folder must exist. The file appears whole or not at all, and is private until it has its mode. */
export async function writeFileWith(
  exec: (command: readonly string[], input: Uint8Array) => Promise<Outcome>,
  machine: string,
  path: string,
  content: Uint8Array,
  mode: number,
): Promise<void> {
  const script =
    'umask 077; cat >"$1.part" && [ $(wc -c <"$1.part") = $2 ] && chmod $3 "$1.part" && mv -f "$1.part" "$1"';
  const command = ["sh", "-c", script, "sh", path, `${content.length}`, mode.toString(8)];
  const { code, output } = await exec(command, content);
  if (code === 0) return;
  throw new GrigriError("storage-failed", `cannot write ${path} on ${machine}`, {
    detail: output.trim(),
    hint: "check the free space on that machine's disk",
  });
}

/** `code` is null after a signal. */
export function runOpenSsh(
  program: "ssh" | "ssh-keygen",
  args: readonly string[],
  cwd?: string,
  input?: Uint8Array,
  keep = keptOutput,
): Promise<{ code: number | null; stdout: string; stderr: string }> {
  const child = spawn(program, args, { cwd, env: { ...process.env, LC_ALL: "C" } });
  // spawn's own timeout outlives a program that could not be started.
  const timer = setTimeout(() => child.kill(), longestCallMs).unref();
  const streams = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk: string) => {
      streams[name] = (streams[name] + chunk).slice(-keep);
    });
  }
  // A broken pipe means that it has ended, and its status says why.
  child.stdin.on("error", () => undefined).end(input);
  return new Promise((resolve, reject) => {
    child.on("close", (code) => {
      clearTimeout(timer);
      resolve({ code, ...streams });
    });
    child.on("error", (cause) => {
      const detail = errnoOf(cause) === "ENOENT" ? "it is not on PATH" : cause.message;
      const hint = "install OpenSSH's client (on Debian, openssh-client)";
      reject(new GrigriError("unavailable", `cannot run ${program}`, { cause, detail, hint }));
    });
  });
}
