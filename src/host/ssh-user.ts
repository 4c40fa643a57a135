/** Root on a host that a user has, through that user's own `ssh` and its configuration. */
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { GrigriError } from "../base/errors.ts";
import { type Outcome, particularCause, runOpenSsh, SshError, type SshFault, type SshLogin, sshExec } from "./ssh.ts";
import { bareDestination, parseDestination } from "./ssh-destination.ts";

export const keptByRoot = 2 ** 18;
const usualConnectSeconds = "10";
/** sshd drops some connections once ten are logging in. */
const mostConnections = 4;
/** What a user has set up for their own sessions would get in the way of a script's. */
const forScripts = ["RemoteCommand=none", "ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no"];

/** Prints the mark, which shows that it is root, and runs the first line of its input. The rest is the script's own. */
const begun = "grigri-has-begun\n";
const runner = `read -r script; echo ${begun.trim()}; eval "$(echo "$script" | base64 -d)"`;
const elevate = 'how=$1; shift; [ "$(id -u)" = 0 ] || set -- sudo $how "$@"; exec "$@" sh "$SSH_CONNECTION"';
const wantsPassword = /password is required|authentication is required/i;

type Call = Readonly<{ command: readonly string[]; input: Buffer }>;

/** By destination, for as long as this process lives. */
const passwords = new Map<string, Promise<string>>();

/** The script's `$1` is `SSH_CONNECTION`. It travels as input, so no process list or log of sudo's shows it. */
export function rootCall(script: string, input?: Uint8Array): Call {
  const line = Buffer.from(`${Buffer.from(script).toString("base64")}\n`);
  return { command: ["sh", "-c", runner], input: input ? Buffer.concat([line, input]) : line };
}

/** Leaves out whatever the login printed first. Undefined if the script never ran. */
export function scriptOutput(output: string): string | undefined {
  const at = output.indexOf(begun);
  if (at >= 0) return output.slice(at + begun.length);
  return output.length >= keptByRoot ? output : undefined;
}

/** The script has not run, because sudo would not run it. */
export class SudoError extends GrigriError {}

export class UserSsh {
  readonly destination: string;
  readonly #host: string;
  readonly #options: readonly string[];
  readonly #lanes: Promise<unknown>[] = Array(mostConnections).fill(Promise.resolve());
  #config: Promise<Map<string, string>> | undefined;

  constructor(destination: string, privateKey?: string) {
    const { user, host, port } = parseDestination(destination);
    this.destination = bareDestination(destination);
    this.#host = host;
    // ssh reads this as a line of its configuration.
    const key = privateKey && resolve(privateKey).replace(/["\\]/g, "\\$&").replaceAll("%", "%%");
    this.#options = [
      ...(user ? ["-l", user] : []),
      ...(port ? ["-p", port] : []),
      ...(key ? ["-o", `IdentityFile="${key}"`, "-o", "IdentitiesOnly=yes"] : []),
      ...forScripts.flatMap((setting) => ["-o", setting]),
    ];
  }

  /** What the user's configuration makes of the destination, by ssh's keywords in lower case. */
  config(): Promise<Map<string, string>> {
    this.#config ??= runOpenSsh("ssh", ["-G", ...this.#options, "--", this.#host]).then(({ code, stdout, stderr }) => {
      if (code === 0) return new Map([...stdout.matchAll(/^(\S+) (.*)$/gm)].map(([, key = "", to = ""]) => [key, to]));
      const diagnosis = { detail: stderr.trim(), hint: "correct the file that ssh names" };
      throw new GrigriError("invalid", "ssh cannot read its configuration", diagnosis);
    });
    return this.#config;
  }

  asRoot(script: string, input?: Uint8Array): Promise<Outcome> {
    const call = rootCall(script, input);
    const result = (this.#lanes.shift() as Promise<unknown>).then(() => this.#asRoot(call));
    this.#lanes.push(result.catch(() => {}));
    return result;
  }

  async #asRoot(call: Call): Promise<Outcome> {
    const { destination } = this;
    const password = await passwords.get(destination);
    const { code, output } = await this.#sudo(call, password);
    const printed = scriptOutput(output);
    if (printed !== undefined) return { code, output: printed };
    if (password !== undefined || !wantsPassword.test(output) || !hasTerminal()) throw sudoError(destination, output);
    if (!passwords.has(destination)) passwords.set(destination, this.#askPassword());
    return this.#asRoot(call);
  }

  /** Tried with no other input, which sudo would take for further tries. */
  async #askPassword(): Promise<string> {
    const password = readHidden(`Password for sudo on ${this.destination}: `);
    const { code, output } = await this.#sudo({ command: ["true"], input: Buffer.alloc(0) }, password);
    if (code === 0) return password;
    throw new SudoError("unauthorized", `sudo on ${this.destination} refuses to go on with that password`, {
      detail: output.trim(),
      hint: "run this command again, with the password of that user on that host",
    });
  }

  async #sudo({ command, input }: Call, password: string | undefined): Promise<Outcome> {
    const timeout = (await this.config()).get("connecttimeout")?.match(/^\d+$/)?.[0] ?? usualConnectSeconds;
    const trust = [...this.#options, "-o", `ConnectTimeout=${timeout}`];
    const login: SshLogin = { destination: this.#host, trust, keep: keptByRoot, isTraced: true };
    // With -k it always reads the password, which would otherwise reach the script.
    const how = password === undefined ? "-n" : "-S -k";
    const fed = password === undefined ? input : Buffer.concat([Buffer.from(`${password}\n`), input]);
    return sshExec(login, ["sh", "-c", elevate, "sh", how, ...command], fed).catch((error) => {
      throw error instanceof SshError ? loginError(this.destination, error) : error;
    });
  }
}

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Blocks, so that no progress is drawn over the question. */
export function readHidden(question: string): string {
  const ask = `trap 'stty echo; printf "\\r\\033[K" >&2' EXIT; trap exit INT TERM
    stty -echo; printf %s "$1" >&2; IFS= read -r answer && printf %s "$answer"`;
  const { status, stdout } = spawnSync("sh", ["-c", ask, "sh", question], { stdio: ["inherit", "pipe", "inherit"] });
  if (status === 0 && stdout.length > 0) return stdout.toString();
  throw new SudoError("cancelled", "no password was given for sudo");
}

function sudoError(destination: string, output: string): SudoError {
  const detail = output.trim().split("\n").slice(-5).join("\n");
  const otherwise = "let that user run sudo without a password, or log in as root";
  if (wantsPassword.test(output)) {
    const message = `sudo on ${destination} needs a password, and there is no terminal to ask for it on`;
    return new SudoError("unauthorized", message, { detail, hint: `run this on a terminal, ${otherwise}` });
  }
  const hint = `it needs sudo without "requiretty", and a POSIX login shell; ${otherwise}`;
  return new SudoError("unauthorized", `cannot become root on ${destination}`, { detail, hint });
}

function loginError(destination: string, cause: SshError): GrigriError {
  const ssh = `"ssh ${destination.replace(/^([^:]*|.*\]):\d+$/, "ssh://$&")}"`;
  const hints: Record<SshFault, string> = {
    "no-answer": `check that the host is up, and that no firewall is in the way; ${ssh} must work from here`,
    refused: `check that sshd runs there, and its port; ${ssh} must work from here`,
    broken: `check the host's name and your SSH configuration; ${ssh} must work from here`,
    "wrong-host-key": /HAS CHANGED/.test(cause.said)
      ? `its host key has changed; ${ssh} shows the new one, and how to accept it if you know why`
      : `its host key is not known yet: run ${ssh} once, and check the fingerprint before you accept it`,
    denied: `${ssh} must work with no question: add your key to that user's authorized_keys, and to ssh-agent if it has a passphrase`,
  };
  // Behind a jump host, the last line says only that the connection has closed.
  const lines = cause.said.trim().split(/\r?\n/);
  const detail = cause.fault === "wrong-host-key" ? cause.detail : lines.slice(-3).join("\n");
  return new GrigriError("unreachable", `cannot log in to ${destination} over SSH`, {
    cause,
    detail,
    hint: (cause.fault !== "broken" && particularCause(cause.said)?.join("; ")) || hints[cause.fault],
  });
}
