/** Secrets as one hook sees them: the controller's, under the hook's own pending writes. */
import { GrigriError } from "../../base/errors.ts";
import type { Clock, Random } from "../../base/ports.ts";
import { own } from "../../base/records.ts";
import {
  labelTaken,
  newSecretId,
  type SecretContent,
  secretLimits,
  secretNotFound,
  secretTime,
} from "../../base/secrets.ts";
import type { AgentParams, AgentResults, HookRun, HookWrites } from "../../protocol/agent.ts";
import type { SecretInfo, SecretWrite } from "../../protocol/secrets.ts";
import type { ControllerCalls } from "../link.ts";
import type { Secrets } from "../secrets.ts";

type Surroundings = Readonly<{
  model: string;
  controller: ControllerCalls;
  secrets: Secrets;
  random: Random;
  clock: Clock;
}>;
type Reading = Omit<AgentParams<"read-secret">, "run">;
type Stored = AgentResults["own-secrets"];

/** A field that is not being set must be left out. */
export type SecretSettings = Pick<SecretWrite, "label" | "description" | "rotation" | "expires">;

const notLeader = (): GrigriError => new GrigriError("unauthorized", "this unit is not the leader");

export class SecretChanges {
  readonly #run: number;
  readonly #around: Surroundings;
  readonly #writes = new Map<string, SecretWrite>();
  /** What each pending `sealed` holds. */
  readonly #contents = new Map<string, SecretContent>();
  #fetched: Stored | undefined;

  constructor(run: HookRun, surroundings: Surroundings) {
    this.#run = run.id;
    this.#around = surroundings;
  }

  now(): number {
    return this.#around.clock.now();
  }

  /** By id, the secrets that this unit may change. */
  async managed(): Promise<Map<string, SecretInfo>> {
    const stored = await this.#stored();
    return new Map([...this.#own(stored)].filter(([, { owner }]) => stored.leader || owner === "unit"));
  }

  /** Returns its URI. */
  async add(owner: SecretInfo["owner"], content: SecretContent, settings: SecretSettings): Promise<string> {
    const id = newSecretId(this.#around.random);
    const [sealed, stored] = await Promise.all([this.#seal(id, content), this.#stored()]);
    if (owner === "application" && !stored.leader) throw notLeader();
    this.#checkLabel(stored, id, settings.label);
    this.#write(id, { ...settings, owner, sealed });
    this.#contents.set(id, content);
    return `secret://${this.#around.model}/${id}`;
  }

  async set(id: string, content: SecretContent | undefined, settings: SecretSettings): Promise<void> {
    const [sealed, stored] = await Promise.all([content && this.#seal(id, content), this.#storedToChange(id)]);
    if (this.#writes.get(id)?.remove === "all") throw secretNotFound(id);
    this.#checkLabel(stored, id, settings.label);
    this.#write(id, { ...settings, ...(sealed && { sealed }) });
    if (content && this.#own(stored).has(id)) this.#contents.set(id, content);
  }

  async changeAccess(id: string, change: NonNullable<SecretWrite["access"]>[number]): Promise<void> {
    const stored = await this.#storedToChange(id);
    if (change.allow && !this.#own(stored).has(id)) throw secretNotFound(id);
    const earlier = this.#writes.get(id)?.access ?? [];
    const standing = earlier.filter(({ target, relation }) => target !== change.target || relation !== change.relation);
    this.#write(id, { access: [...standing, change] });
  }

  async remove(id: string, revision: number | undefined): Promise<void> {
    await this.#storedToChange(id);
    const { owner, remove = [] } = this.#writes.get(id) ?? {};
    const isWhole = revision === undefined || remove === "all" || (owner !== undefined && revision === 1);
    this.#write(id, { remove: isWhole ? "all" : [...new Set([...remove, revision])] });
  }

  async read({ id, label, mode }: Reading): Promise<SecretContent> {
    if (id === undefined) return this.#readByLabel(label ?? "", mode);
    const write = this.#writes.get(id);
    if (write?.remove === "all") throw secretNotFound(id);
    const pending = this.#contents.get(id);
    if (!pending && !write?.label) {
      const { content } = await this.#fetch({ id, label, mode });
      // That may have changed an owner's label.
      if (label !== undefined) this.#fetched = undefined;
      return content;
    }
    // ops sends the label that it first knew with every read, which must not undo a pending one.
    if (label && label !== own((await this.#stored()).secrets, id)?.label) await this.set(id, undefined, { label });
    if (pending && mode === "refresh") this.#write(id, { refresh: true });
    if (pending && (write?.owner || write?.refresh || mode !== "tracked")) return pending;
    return (await this.#fetch({ id, mode })).content;
  }

  writes(): Pick<HookWrites, "secrets"> {
    return this.#writes.size > 0 ? { secrets: [...this.#writes.values()] } : {};
  }

  async #readByLabel(label: string, mode: Reading["mode"]): Promise<SecretContent> {
    if (this.#writes.size > 0) {
      const stored = await this.#stored();
      const [id] = [...this.#own(stored)].find(([, info]) => info.label === label) ?? [];
      if (id !== undefined) return this.read({ id, mode });
      // The controller would find the secret that this hook has removed, or given another label.
      if (Object.values(stored.secrets).some((info) => info.label === label)) throw secretNotFound(label);
    }
    return (await this.#fetch({ label, mode })).content;
  }

  /** By id, the secrets of the unit and its application, as they will be. */
  #own(stored: Stored): Map<string, SecretInfo> {
    const infos = new Map(Object.entries(stored.secrets));
    for (const { id, owner, remove, label, description, rotation, expires } of this.#writes.values()) {
      const before: SecretInfo | undefined = owner ? { revision: 1, label: "", owner } : infos.get(id);
      if (remove === "all") infos.delete(id);
      else if (before) {
        const expiry = expires === undefined ? undefined : secretTime(expires);
        const set = Object.entries({ label, description, rotation, expiry }).filter(([, value]) => value);
        infos.set(id, { ...before, ...Object.fromEntries(set) });
      }
    }
    return infos;
  }

  #checkLabel(stored: Stored, id: string, label: string | undefined): void {
    if (label && [...this.#own(stored)].some(([other, info]) => other !== id && info.label === label))
      throw labelTaken(label);
  }

  #write(id: string, patch: Partial<SecretWrite>): void {
    if (!this.#writes.has(id) && this.#writes.size >= secretLimits.perHook)
      throw new GrigriError("too-large", `one hook may change at most ${secretLimits.perHook} secrets`);
    this.#writes.set(id, { ...this.#writes.get(id), ...patch, id });
  }

  async #stored(): Promise<Stored> {
    this.#fetched ??= await this.#around.controller.call("own-secrets", { run: this.#run });
    return this.#fetched;
  }

  /** As in Juju, a secret that is unknown or another's is refused only when the hook's writes are committed. */
  async #storedToChange(id: string): Promise<Stored> {
    const stored = await this.#stored();
    if (own(stored.secrets, id)?.owner === "application" && !stored.leader) throw notLeader();
    return stored;
  }

  #seal(id: string, content: SecretContent): Promise<string> {
    this.#around.secrets.addContent(content);
    return this.#around.controller.call("seal-secret", { run: this.#run, id, content });
  }

  async #fetch(asked: Reading): Promise<AgentResults["read-secret"]> {
    const found = await this.#around.controller.call("read-secret", { run: this.#run, ...asked });
    this.#around.secrets.addContent(found.content);
    return found;
  }
}
