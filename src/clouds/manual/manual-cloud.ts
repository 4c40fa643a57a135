import type { Check } from "../../base/checks.ts";
import { GrigriError } from "../../base/errors.ts";
import type { CloudFacts, Instance } from "../../base/instances.ts";
import type { Strings } from "../../base/records.ts";
import { hostPort } from "../../host/controller-folder.ts";
import { type Outcome, shellWords, writeFileWith } from "../../host/ssh.ts";
import type { InstanceRef, InstanceSpec, Wanted } from "../cloud.ts";
import { checksOfFailedLogin, checksOfHost } from "./checks.ts";
import type { Host } from "./host.ts";
import { HostsCloud, instancesOn } from "./hosts-cloud.ts";

const keptOutput = 16_384;
const longestNote = 2 ** 17;

/** The place of one host, which can hold a controller. */
export class ManualCloud extends HostsCloud {
  readonly #host: Host;
  readonly #identity: string | undefined;

  constructor(host: Host, identity?: string) {
    super();
    this.#host = host;
    this.#identity = identity;
  }

  async describe(): Promise<CloudFacts> {
    const { identity, base, architecture } = await this.#host.look();
    return { identity, bases: [base], architecture, machines: "given", constraints: [], zones: [], isolated: true };
  }

  async checks({ base, constraints }: Wanted): Promise<Check[]> {
    const { name } = this.#host;
    return this.#host.look().then(
      (survey) => checksOfHost(name, survey, { base, arch: constraints.arch ?? undefined }),
      (error) => checksOfFailedLogin(name, error),
    );
  }

  async list(controller: string): Promise<Instance[]> {
    const survey = await this.#host.look();
    if (survey.identity === (this.#identity ?? survey.identity)) return instancesOn(this.#host, survey, controller);
    throw new GrigriError(
      "cloud-failed",
      `${this.#host.name} is not the host that it was: its machine id has changed`,
      {
        hint: "check where that name leads; if the host was reinstalled, nothing of ours is left on it",
      },
    );
  }

  async create({ mark, script }: Pick<InstanceSpec, "mark" | "script">): Promise<Instance> {
    const id = await this.#host.claim(mark);
    // Nothing runs the script again at a boot, so what it writes must be on disk.
    const task = { what: "install the agent", script: "sh && sync -f /var/lib /etc", input: Buffer.from(script) };
    if (script) await this.must({ id, mark }, task);
    return { id, name: mark.name, mark, state: "running", addresses: [], displayName: this.#host.name };
  }

  async readFile(ref: InstanceRef, path: string): Promise<string | undefined> {
    // Only the end of a long output is kept, so its start shows that the file is whole.
    const script = '[ -e "$path" ] || exit 0; printf "file:" && cat -- "$path"';
    const output = await this.must(ref, { what: `read ${path}`, script, values: { path } });
    if (output === "") return undefined;
    if (output.startsWith("file:")) return output.slice("file:".length);
    throw new GrigriError("too-large", `cannot read ${path} on ${this.#host.name}: it is over 255 KiB`);
  }

  readonly hosting = {
    exec: (ref: InstanceRef, command: readonly string[]): Promise<Outcome> => this.#exec(ref, command),

    writeFile: (ref: InstanceRef, path: string, content: Uint8Array, mode: number): Promise<void> =>
      writeFileWith((command, input) => this.#exec(ref, command, input), this.#host.name, path, content, mode),

    annotate: async (ref: InstanceRef, note: string): Promise<void> => {
      if (Buffer.byteLength(note) > longestNote)
        throw new GrigriError("too-large", `the controller's note is over ${longestNote / 1024} KiB`);
      const script =
        'cd "$claim" && printf %s "$note" >note.new && sync note.new && mv -f note.new note && sync "$claim"';
      await this.must(ref, { what: "write the controller's note", script, values: { note } });
    },

    settle: async (ref: InstanceRef, port: number): Promise<{ addresses: string[]; settings: Strings }> => {
      const id = await this.must(ref, { what: "read our mark", script: 'cat "$claim/id"' });
      const [{ addresses }, config] = await Promise.all([this.#host.look(), this.#host.ssh.config()]);
      // Behind NAT, only the name that SSH dialled leads there.
      const dialled = config.get("hostname") ?? "";
      const all = new Set([...addresses, ...(/^[\w.:-]+$/.test(dialled) ? [dialled] : [])]);
      return { addresses: [...all].map((address) => hostPort(address, port)), settings: { "own-claim": id.trim() } };
    },
  };

  protected async hostOf(): Promise<Host> {
    return this.#host;
  }

  async #exec(ref: InstanceRef, command: readonly string[], input?: Uint8Array): Promise<Outcome> {
    const task = { what: `run ${command[0]}`, script: `umask 022; exec ${shellWords(command)}`, ref };
    const { code, output } = await this.#host.run({ ...task, ...(input && { input }) });
    return { code, output: output.slice(-keptOutput) };
  }
}
