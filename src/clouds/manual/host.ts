/** One host that a user has given us, and the scripts that run on it as root. */
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { GrigriError } from "../../base/errors.ts";
import type { Mark } from "../../base/instances.ts";
import type { Strings } from "../../base/records.ts";
import { withValues } from "../../host/boot-script.ts";
import { debug } from "../../host/debug.ts";
import type { Outcome } from "../../host/ssh.ts";
import { claimFolder, removalScript } from "../../host/ssh-host-paths.ts";
import { keptByRoot, rootCall, scriptOutput, UserSsh } from "../../host/ssh-user.ts";
import { systemRandom } from "../../host/system.ts";
import type { InstanceRef, Trace } from "../cloud.ts";
import { occupied } from "./checks.ts";
import claimScript from "./claim.sh";
import lookScript from "./look.sh";
import prelude from "./prelude.sh";
import removeServices from "./remove-services.sh";
import { formatMark, readSurvey, type Survey } from "./survey.ts";

const removal = withValues(removeServices, { claim: claimFolder, self: removalScript });
/** What claim.sh exits with if the host is not free. */
const taken = 3;
const longestLocalCallMs = 600_000;

/** What claim.sh is given. */
export function claimValues(mark: Mark, id: string): Strings {
  return { mark: formatMark(mark), name: mark.name, id, removal, removal_path: removalScript };
}

export interface HostOptions {
  readonly privateKey?: string | undefined;
  /** The id of the claim on the host that the controller runs on. A process that finds it there needs no SSH. */
  readonly ownClaim?: string | undefined;
  readonly trace?: Trace | undefined;
}

export interface Task {
  /** Follows "cannot" in an error. */
  readonly what: string;
  readonly script: string;
  /** Variables for the script. They may hold secrets. */
  readonly values?: Strings;
  readonly input?: Uint8Array;
  /** The script runs only if the host has this mark. */
  readonly ref?: InstanceRef;
}

export class Host {
  readonly ssh: UserSsh;
  readonly #options: HostOptions;

  constructor(destination: string, options: HostOptions = {}) {
    this.ssh = new UserSsh(destination, options.privateKey);
    this.#options = options;
  }

  get name(): string {
    return this.ssh.destination;
  }

  async look(): Promise<Survey> {
    const askedAt = Date.now();
    const output = await this.must({ what: "read the state of the host", script: lookScript });
    return readSurvey(output, { askedAt, answeredAt: Date.now() });
  }

  /** Resolves to the claim's id. */
  async claim(mark: Mark): Promise<string> {
    const id = systemRandom.hex(8);
    const task = { what: "write our mark", script: claimScript, values: claimValues(mark, id) };
    const outcome = await this.run(task);
    if (outcome.code === 0) return id;
    if (outcome.code !== taken) throw this.#failure(task, outcome);
    const { message, ...diagnosis } = occupied(this.name, outcome.output.trim().split("\n").at(-1) ?? "");
    throw new GrigriError("cloud-refused", message, diagnosis);
  }

  /** Sends the removal script rather than trust the installed one, which a claim that was cut short lacks. */
  async remove(ref: InstanceRef): Promise<void> {
    const task = { what: "remove grigri", script: 'set --; eval "$removal"', values: { removal }, ref };
    await this.must(task).catch((error) => {
      if (!(error instanceof GrigriError && error.code === "not-found")) throw error;
    });
  }

  /** Resolves to the output of a script that must succeed. */
  async must(task: Task): Promise<string> {
    const outcome = await this.run(task);
    if (outcome.code !== 0) throw this.#failure(task, outcome);
    return outcome.output;
  }

  async run(task: Task): Promise<Outcome> {
    const { what, script, values, input, ref } = task;
    const guard = ref ? 'guard "$mark" "$id"\n' : "";
    const whole = withValues(`${prelude}${guard}(\n${script}\n) 2>&1\nfinish $?\n`, {
      claim: claimFolder,
      ...(ref && { mark: formatMark(ref.mark), id: ref.id ?? "" }),
      ...values,
    });
    const isHere = this.#isHere();
    const startedAt = performance.now();
    const trace = (end: string): void =>
      (this.#options.trace ?? debug)(
        `${isHere ? "on" : "ssh"} ${this.name}: ${what}: ${end} (${Math.round(performance.now() - startedAt)} ms)`,
      );
    const raw = await (isHere ? runHere(whole, input) : this.ssh.asRoot(whole, input)).catch((error: Error) => {
      trace(error.message);
      throw error;
    });
    const ending = [...raw.output.matchAll(/\ngrigri-has-ended (\S+)\n/g)].at(-1);
    const word = ending?.[1];
    trace(word ? `status ${word}` : "cut short");
    if (!ending) throw this.#failure(task, raw);
    if (word === "gone") throw new GrigriError("not-found", `cannot ${what} on ${this.name}: our mark is gone from it`);
    if (word === "not-ours") {
      throw new GrigriError(
        "not-ours",
        `${this.name} does not carry the mark of ${ref?.mark.name}, and was left alone`,
      );
    }
    return { code: Number(word), output: raw.output.slice(0, ending.index) };
  }

  #isHere(): boolean {
    const { ownClaim } = this.#options;
    try {
      return ownClaim !== undefined && readFileSync(`${claimFolder}/id`, "utf8").trim() === ownClaim;
    } catch {
      return false;
    }
  }

  #failure({ what }: Task, { code, output }: Outcome): GrigriError {
    return new GrigriError("cloud-failed", `cannot ${what} on ${this.name}`, {
      detail: output.trim().split("\n").slice(-10).join("\n") || `the script ended with status ${code}`,
      hint: "put that right on the host, then run this command again",
    });
  }
}

function runHere(script: string, rest?: Uint8Array): Promise<Outcome> {
  const { command, input } = rootCall(script, rest);
  const options = { maxBuffer: keptByRoot, timeout: longestLocalCallMs };
  return new Promise((resolve) => {
    const child = execFile("/bin/sh", command.slice(1), options, (error, stdout, stderr) =>
      resolve({ code: error ? 1 : 0, output: (scriptOutput(stdout) ?? "") + stderr }),
    );
    child.stdin?.on("error", () => undefined).end(input);
  });
}
