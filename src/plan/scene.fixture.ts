/** For tests: one model, built with the model's own functions, and a view of it that a test can set. */
import { hookName } from "../base/hooks.ts";
import type { Instance } from "../base/instances.ts";
import { type CharmFile, parseCharm } from "../charm/charm-files.ts";
import { addApplication, elect, setConfig } from "../model/applications.ts";
import { addCharm } from "../model/charms.ts";
import type { AttemptRow, Delivery, MachineRow, UnitRow } from "../model/entities.ts";
import { addMachine, recordArrival, recordAttempt } from "../model/machines.ts";
import { parseModelConfig } from "../model/model-config.ts";
import { addModel } from "../model/models.ts";
import { addRelation, enterRelation } from "../model/relations.ts";
import { completeRun, failRun, startRun } from "../model/runs.ts";
import { addUnit } from "../model/units.ts";
import { type Change, type Model, type Moment, World, within } from "../model/world.ts";
import type { Calls, FirewallListing, FoundVolumes, Listing, Site, Slot, Step, View } from "./step.ts";
import { planUnit } from "./unit.ts";

const base = "debian@12";
const metadata = "name: app\nprovides: { out: pipe }\nrequires: { in: pipe }\n";

export class Scene implements View {
  readonly world = new World();
  readonly model: Model;
  /** Everything that has been changed, for a store to commit. */
  readonly changes: Change[] = [];
  /** When each machine's agent left. Any other enrolled agent is connected. */
  readonly away = new Map<string, number>();
  readonly instances = new Map<string, Instance>();
  now = 1_000_000;
  servingSince = 0;
  host: Site["host"] = "not-shared";
  publishes = false;
  keepsBroken = false;
  apiPort = 17_070;
  called: Calls = {};
  listed: Listing = { known: true, of: "cloud", startedAt: 0, instances: this.instances, unsettledMs: 0 };
  taken: Slot[] = [];

  constructor() {
    const { tables } = this.world;
    this.model = this.change((at) => {
      const definition = { type: "test", authTypes: [], endpoint: "", regions: [], config: {}, caCertificates: [] };
      const facts = { identity: "", bases: null, architecture: "amd64", constraints: [], zones: [], isolated: true };
      const controller = { uuid: "c", name: "c", epoch: 1, caCert: "", modelDefaults: {} };
      tables.definitions.put({ name: "sky", definition });
      tables.clouds.put({ id: "sky", name: "sky", type: "test", settings: {}, credential: null, facts });
      tables.controllers.put({ ...controller, life: "alive", cloud: "sky" });
      tables.users.put({ name: "admin", password: "" });
      const row = { uuid: "m", name: "m", owner: "admin", cloud: "sky", isController: false, config: {} };
      return addModel(this.world, row, at);
    });
  }

  get wall(): number {
    return this.now;
  }

  awaySince = (id: string): number | null => this.away.get(id) ?? (this.model.machines.need(id).instance ? null : 0);
  calls = (): Calls => this.called;
  listing = (): Listing => this.listed;
  volumes = (): Listing<FoundVolumes> => ({ known: false, of: "volumes", error: undefined, failures: 0 });
  firewall = (): FirewallListing => ({ known: false, of: "firewall", error: undefined, failures: 0 });
  siteOf = (): Site => ({ host: this.host, slots: this.taken });
  unit = (name: string): UnitRow => this.model.units.need(name);

  change<T>(work: (at: Moment) => T): T {
    const { result, changes } = this.world.transact(() => work({ wall: this.now, steady: this.now }));
    this.changes.push(...changes);
    return result;
  }

  set(key: string, value: string): void {
    const config = { ...this.model.row.config, ...parseModelConfig({ [key]: value }).config };
    this.change(() => this.world.tables.models.update(this.model.row, { config }));
  }

  addMachine(rest: Partial<Pick<MachineRow, "constraints" | "purpose">> = {}): MachineRow {
    return this.change((at) => addMachine(this.model, { base, constraints: "", purpose: "units", ...rest }, at));
  }

  /** The machine gets an instance, which the cloud lists as running and the ledger knows as listed. */
  launch(id: string): AttemptRow {
    const { model } = this;
    return this.change((at) => {
      const attempt = recordAttempt(model, model.machines.need(id), { id: "a", tokenHash: "t", zone: null }, at);
      const { name, mark } = attempt;
      this.instances.set(name, { id: "i", name, mark, state: "running", addresses: [] });
      return model.attempts.update(attempt, { listed: true, instanceId: "i" });
    });
  }

  /** The machine's agent connects, for the first time or after a boot. */
  arrive(id: string, { boot = "first", address = `10.0.0.${id}` } = {}): void {
    const { model } = this;
    const attempt = model.attempts.first("machine", id) ?? this.launch(id);
    const interfaces = [{ name: "eth0", mac: "", address, cidr: "10.0.0.0/24" }];
    const agent = { credentialHash: "h", facts: { boot, hostname: "", cores: 1, memory: 512, interfaces } };
    this.change((at) => recordArrival(model, attempt, model.machines.need(id), agent, at));
  }

  /** Each unit has a machine of its own, whose agent is connected, and the first leads. No hook has run. */
  deploy(name: string, { units = 1, peers = false } = {}): void {
    const { model } = this;
    const files = new Map<CharmFile, string>([
      ["metadata.yaml", `${metadata}${peers ? "peers: { ring: ring }" : ""}`],
      ["config.yaml", "options: { value: { type: int, default: 0 } }"],
    ]);
    const { definition } = parseCharm(files, name);
    this.change((at) => {
      addCharm(model, name, definition);
      addApplication(model, { name, charm: name, base, constraints: "", config: {} }, at);
    });
    for (let made = 0; made < units; made++) this.addUnit(name);
    this.elect(`${name}/0`);
  }

  addUnit(application: string, machine = this.addMachine().id): void {
    this.arrive(machine);
    this.change((at) => addUnit(this.model, application, machine, at));
  }

  elect(unit: string): void {
    this.change(() => elect(this.model, this.model.applications.need(this.unit(unit).application), unit));
  }

  configure(application: string, value: number): void {
    this.change(() => setConfig(this.model, this.model.applications.need(application), { value }));
  }

  relate(provider: string, requirer: string, providerEndpoint = "out"): void {
    const ends = { provider, providerEndpoint, requirer, requirerEndpoint: "in", interface: "pipe" };
    this.change((at) => addRelation(this.model, ends, at));
  }

  /** Does as the unit's planner says, up to the start of its next hook. */
  startHook(name: string): string | undefined {
    const { model } = this;
    for (;;) {
      const unit = this.unit(name);
      const step = planUnit(this, unit);
      const action = step.is === "action" ? step.action : undefined;
      if (action?.do === "enter-relation") this.change(() => enterRelation(model, unit, action.relation));
      else if (action?.do === "leave-relation")
        this.change(() => model.members.delete(model.members.get(within(action.relation, name))));
      else if (action?.do !== "run-hook") return undefined;
      else {
        this.change((at) => startRun(model, unit, action.delivery, at));
        return label(action.delivery);
      }
    }
  }

  /** Runs the unit's hooks until none is due, and names them. */
  runHooks(name: string, most = 100): string[] {
    const ran: string[] = [];
    while (ran.length < most) {
      const hook = this.startHook(name);
      if (hook === undefined) break;
      ran.push(hook);
      const run = this.model.runs.need(this.unit(name).machine);
      this.change((at) => completeRun(this.model, run, { relations: [], state: {} }, at));
    }
    return ran;
  }

  failHook(name: string, { interrupted = false } = {}): void {
    this.startHook(name);
    const run = this.model.runs.need(this.unit(name).machine);
    this.change((at) => failRun(this.model, run, { detail: "exit status 1", interrupted }, 0.5, at));
  }

  settle(): void {
    while (this.model.units.keys().flatMap((name) => this.runHooks(name)).length > 0);
  }
}

/** As in `in-relation-joined db/0`. */
function label({ hook }: Delivery): string {
  return "relation" in hook && hook.remoteUnit ? `${hookName(hook)} ${hook.remoteUnit}` : hookName(hook);
}

/** A step as one line for a table: `rest`, `wait: REASON`, `stuck: REASON`, `hook: REASON` or `ACTION: REASON`. */
export function brief(step: Step): string {
  if (step.is === "rest") return "rest";
  if (step.is === "wait") return `${step.trouble ?? "wait"}: ${step.reason}`;
  const { action, reason } = step;
  return `${action.do}${"delivery" in action ? ` ${label(action.delivery)}` : ""}: ${reason}`;
}
