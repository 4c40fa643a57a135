/** What a simulated charm remembers, and the order in which Juju lets it hear of things. */
import type { SecretHook, StorageHook } from "../../src/base/hooks.ts";
import type { HookRun } from "../../src/protocol/agent.ts";

/** These can come between `upgrade-charm` and its `config-changed`: a reboot, another refresh, or the unit's removal. */
const mayFollowUpgrade =
  /^(config-changed|start|upgrade-charm|stop|relation-(changed|departed|broken)|storage-detaching)$/;

/** What one unit keeps on its machine's disk. */
export class UnitMemory {
  value: unknown;
  leads = false;
  /** By relation, the value last read from each remote unit and from the remote application. */
  readonly relations = new Map<number, Map<string, unknown>>();
  readonly storage = new Set<string>();
  /** By URI, the value last read from each secret of another application. */
  readonly secrets = new Map<string, string>();
  /** Why it has asked for a reboot before. */
  readonly reboots = new Set<string>();
  charm = "";
  #isUpgrading = false;
  readonly #ran = new Set<string>();
  readonly #broken = new Set<number>();
  #previous = "";
  readonly #overtaken = new Set<string>();
  #owed = new Map<number, string>();

  /** `juju-reboot --now` has cut its `install` short. */
  undoInstall(): void {
    this.#ran.delete("install");
    this.#previous = "";
  }

  hasRun(kind: string): boolean {
    return this.#ran.has(kind);
  }

  /** Why this hook may not come next, if it may not. A hook may always be repeated: it can have been cut short. */
  admit(run: HookRun, mayBeForced: boolean): string | undefined {
    // A rollback goes before the retry of a hook that failed.
    if (run.hook.kind === "upgrade-charm" && mayBeForced) this.#overtaken.add(this.#previous);
    const isRetry = this.#overtaken.delete(JSON.stringify(run.hook));
    const rule = this.#admit(run, mayBeForced);
    return isRetry ? undefined : rule;
  }

  #admit(run: HookRun, mayBeForced: boolean): string | undefined {
    const { hook, charm } = run;
    const isNewCharm = this.charm !== "" && this.charm !== charm;
    this.charm = charm;
    const repeated = JSON.stringify(hook) === this.#previous;
    this.#previous = JSON.stringify(hook);
    if (repeated) return undefined;
    const ran = (kind: string): boolean => this.#ran.has(kind);
    const wasUpgrading = this.#isUpgrading;
    this.#isUpgrading = hook.kind === "upgrade-charm" ? ran("start") : wasUpgrading && hook.kind !== "config-changed";
    if (wasUpgrading && !mayFollowUpgrade.test(hook.kind) && hook.kind !== "remove")
      return "config-changed follows upgrade-charm";
    if (isNewCharm && ran("install") && hook.kind !== "upgrade-charm" && !mayBeForced)
      return "a new charm comes with upgrade-charm";
    if ("storage" in hook) return this.#admitStorage(hook);
    const rules: [boolean, string][] = [
      [ran("install") === (hook.kind === "install"), "install comes first, and once"],
      [hook.kind === "stop" && this.storage.size > 0, "storage-detaching precedes stop"],
      [ran("remove"), "nothing follows remove"],
      [ran("stop") && hook.kind !== "remove", "only remove follows stop"],
      [hook.kind === "start" && !ran("config-changed"), "config-changed precedes start"],
      [hook.kind === "stop" && !ran("start"), "start precedes stop"],
      [
        hook.kind === "stop" &&
          [...this.relations.values()].some((seen) => [...seen.keys()].some((name) => name.includes("/"))),
        "every departed precedes stop",
      ],
      [hook.kind === "update-status" && !ran("start"), "start precedes update-status"],
      ...("secret" in hook ? [this.#admitSecret(hook)] : []),
      ...("relation" in hook ? this.#admitInRelation(hook) : []),
    ];
    this.#ran.add(hook.kind);
    return rules.find(([broken]) => broken)?.[1];
  }

  #admitSecret({ kind, secret }: SecretHook): [boolean, string] {
    return kind === "secret-changed"
      ? [!this.secrets.has(secret), "only a reader hears that a secret has changed"]
      : [!this.leads, "only the leader looks after the application's secret"];
  }

  #admitStorage({ kind, storage }: StorageHook): string | undefined {
    const had = this.storage.delete(storage);
    if (kind === "storage-attached") this.storage.add(storage);
    if (this.#ran.has("stop")) return "only remove follows stop";
    return had === (kind === "storage-attached") ? "attached and detaching take turns" : undefined;
  }

  #admitInRelation({
    kind,
    relation,
    endpoint,
    remoteUnit,
  }: Extract<HookRun["hook"], { relation: number }>): [boolean, string][] {
    const seen = this.relations.get(relation);
    const known = remoteUnit !== undefined && seen?.has(remoteUnit) === true;
    const owed = this.#owed.get(relation);
    const rules: [boolean, string][] = [
      [this.#broken.has(relation), "nothing follows broken"],
      [
        kind !== "relation-broken" && (seen === undefined) !== (kind === "relation-created"),
        "created comes first, and once",
      ],
      [kind === "relation-joined" && (known || !this.#ran.has("start")), "a unit joins once, after start"],
      [remoteUnit !== undefined && kind !== "relation-joined" && !known, "joined precedes changed and departed"],
      [owed !== undefined && (kind !== "relation-changed" || remoteUnit !== owed), "changed follows joined"],
      [kind === "relation-broken" && endpoint === "ring", "a peer relation never breaks"],
      [
        kind === "relation-broken" && [...(seen?.keys() ?? [])].some((name) => name.includes("/")),
        "every departed precedes broken",
      ],
    ];
    this.#owed.delete(relation);
    if (kind === "relation-created") this.relations.set(relation, new Map());
    if (kind === "relation-joined" && remoteUnit) {
      seen?.set(remoteUnit, undefined);
      this.#owed.set(relation, remoteUnit);
    }
    if (kind === "relation-departed" && remoteUnit) seen?.delete(remoteUnit);
    if (kind === "relation-broken") {
      this.relations.delete(relation);
      this.#broken.add(relation);
    }
    return rules;
  }
}
