/** The `lxd` cloud: one project of an LXD or Incus server. See docs/lxd.md. */
import type { Check } from "../../base/checks.ts";
import type { Place } from "../../base/cloud-definition.ts";
import { asGrigriError, GrigriError, hasCode } from "../../base/errors.ts";
import type { Capacity, CloudFacts, Instance, Profiles } from "../../base/instances.ts";
import { type Strings, same } from "../../base/records.ts";
import type { Cloud, InstanceRef, Scope, Trace, Wanted } from "../cloud.ts";
import { Api, isNameTaken, leftNothing } from "./api.ts";
import { runChecks } from "./checks.ts";
import { readKeys } from "./credentials.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { Guest } from "./guest.ts";
import { type Carrier, Transport } from "./http.ts";
import { type Checked, Instances, pathOf } from "./instances.ts";
import { type Launch, type LxdSpec, mayChooseUuid, planLaunch } from "./launch.ts";
import { awaitingStart, withProfiles } from "./profiles.ts";
import { idOf, isOffline, keys, matches, stateOf, toInstance } from "./records.ts";
import { checkServer, isTrue, readCapacity, readFacts } from "./server.ts";
import { settle } from "./settle.ts";
import { type InstanceRecord, urlList } from "./shapes.ts";
import { LxdVolumes } from "./volumes.ts";
import { volumeFacts } from "./volumes-records.ts";

/** It may begin with the download of an image. */
const createMs = 900_000;
const changeMs = 300_000;
const shutdownGraceSeconds = 15;
/** LXD probes all of its hardware to answer, and is asked with every list. */
const capacityKeptMs = 2000;

export class LxdCloud implements Cloud {
  /**
   * A create is listed from the moment that it has an operation. Before that comes only a database transaction,
   * which LXD gives up after ten seconds, or in newer releases as soon as its caller has gone.
   */
  readonly settleMs = 10_000;
  readonly volumes = new LxdVolumes(() => this.#check());
  readonly #place: Place;
  readonly #trace: Trace | undefined;
  #api: Api | undefined;
  #capacity: Readonly<{ value: Capacity; readAt: number }> | undefined;

  /** With a `carrier`, the place's endpoint and credential are not used. */
  constructor(place: Place, trace?: Trace, carrier?: Carrier) {
    this.#place = place;
    this.#trace = trace;
    this.#api = carrier && new Api(carrier, "default");
  }

  async describe(): Promise<CloudFacts> {
    const { api, server } = await this.#check();
    return { ...(await readFacts(api, server)), volumes: volumeFacts };
  }

  async capacity(): Promise<Capacity> {
    if (!this.#capacity || performance.now() - this.#capacity.readAt > capacityKeptMs) {
      const { api, server } = await this.#check();
      this.#capacity = { value: await readCapacity(api, server), readAt: performance.now() };
    }
    return this.#capacity.value;
  }

  checks(wanted: Wanted): Promise<Check[]> {
    return runChecks(this.#place, () => this.#connect(), wanted, this.#trace);
  }

  async list(controller: string): Promise<Instance[]> {
    return (await this.#check()).instances.list(controller);
  }

  async create(spec: LxdSpec): Promise<Instance> {
    const { name } = spec.mark;
    const { api, server, instances, launch } = await this.#prepare(spec);
    const { query, body, image } = launch;
    const ref = { mark: spec.mark, id: null };
    try {
      await api.change({
        doing: `create ${name}`,
        method: "POST",
        path: "/1.0/instances",
        query,
        body,
        timeoutMs: createMs,
      });
    } catch (error) {
      if (!hasCode(error, "cloud-failed", "unauthorized")) throw error;
      const { message, detail = "" } = error;
      if (!isNameTaken(error)) {
        const refused = await leftNothing(error, server.clustered, () => instances.findSettled(name));
        const hint =
          (/image|stream|download|lookup|dial/i.test(detail) && image.hint) || profileHint(spec, detail) || error.hint;
        throw new GrigriError(refused ? "cloud-refused" : "cloud-failed", message, { detail, hint });
      }
      // The name is taken, and it may be by this very request, sent before.
      await instances.idle(name);
      const holder = await instances.find(name);
      if (!holder) throw error;
      if (!matches(holder, ref)) throw new GrigriError("cloud-refused", `${message}: another instance has that name`);
    }
    // The mark is on already. This only lets a copy that later takes its name be told from it.
    if (!mayChooseUuid(server))
      await instances.patch(ref, `record the id of ${name}`, (record) => ({
        config: { [keys.uuid]: idOf(record) ?? "" },
      }));
    return toInstance(await instances.need(ref), false);
  }

  async start(ref: InstanceRef): Promise<void> {
    const { api, instances } = await this.#check();
    await instances.despiteRaces(ref.mark.name, async () => {
      const record = await instances.need(ref);
      if (stateOf(record) === "running") return;
      // A start would make a half-made instance look whole. One that is still being made looks the same.
      if (stateOf(record) === "half-made") {
        await instances.idle(record.name);
        if (stateOf(await instances.need(ref)) === "half-made") {
          throw new GrigriError("cloud-refused", `cannot start ${record.name}: its creation was cut short`);
        }
      }
      await setState(api, record, { action: record.status === "Frozen" ? "unfreeze" : "start" });
    });
  }

  async stop(ref: InstanceRef): Promise<void> {
    const { api, instances } = await this.#check();
    await instances.despiteRaces(ref.mark.name, async () => {
      // A start that is under way shows as "Stopped" at first, and would undo this.
      await instances.idle(ref.mark.name);
      const record = await instances.ours(ref);
      if (record && stateOf(record) === "running") {
        // If it will not shut down, the next step cuts its power.
        await setState(api, record, { action: "stop", timeout: shutdownGraceSeconds }).catch(() => undefined);
      }
      await powerOff(api, await instances.ours(ref));
    });
  }

  async remove(ref: InstanceRef): Promise<void> {
    const { api, instances } = await this.#check();
    await instances.despiteRaces(ref.mark.name, async () => {
      const record = await instances.ours(ref);
      if (!record) return;
      await checkDeletable(api, record);
      await powerOff(api, record);
      // LXD cannot make a delete conditional, so the mark is read as late as can be.
      if (!(await instances.ours(ref))) return;
      await api
        .change({ doing: `delete ${record.name}`, method: "DELETE", path: pathOf(record.name), timeoutMs: changeMs })
        .catch((error) => {
          throw explainDelete(error, record);
        });
    });
  }

  async release(ref: InstanceRef): Promise<void> {
    const { instances } = await this.#check();
    const { name } = ref.mark;
    const isReleased = async (): Promise<boolean> => {
      const record = await instances.findSettled(name);
      return !record || (!isOffline(record) && record.config?.[keys.mark] === undefined);
    };
    if (await isReleased()) return;
    // The user data stays: changing it would make cloud-init take the next boot for a first, and replace the host keys.
    const config = Object.fromEntries(Object.values(keys).map((key) => [key, ""]));
    // For a half-made instance, LXD stores the change and then reports a failure.
    const failure = await instances.patch(ref, `release ${name}`, () => ({ config })).catch(asGrigriError);
    if (!(await isReleased()))
      throw failure ?? new GrigriError("cloud-failed", `cannot release ${name}: its mark is still there`);
  }

  async setProfiles(ref: InstanceRef, profiles: Profiles): Promise<string[]> {
    const { instances } = await this.#check();
    return instances.despiteRaces(ref.mark.name, async () => {
      const record = await instances.need(ref);
      const before = { config: record.config ?? {}, devices: record.devices ?? {} };
      const after = withProfiles(before, profiles, record.type);
      if (same(before, after)) return [];
      await instances.put(record, `change the LXD profiles of ${record.name}`, after, changeMs);
      return stateOf(record) === "running" ? awaitingStart(before.config, after.config) : [];
    });
  }

  async bootLog(ref: InstanceRef): Promise<string> {
    return (await this.#guest(ref)).bootLog(ref.mark.machine);
  }

  async evidence(ref: InstanceRef): Promise<Strings> {
    return (await this.#guest(ref)).evidence(ref.mark.machine);
  }

  async readFile(ref: InstanceRef, path: string): Promise<string | undefined> {
    return (await this.#guest(ref)).readFile(path);
  }

  readonly hosting: NonNullable<Cloud["hosting"]> = {
    writeFile: async (ref, path, content, mode) => (await this.#guest(ref)).writeFile(path, content, mode),
    exec: async (ref, command) => (await this.#guest(ref)).exec(command),
    annotate: async (ref, note) => {
      const { instances } = await this.#check();
      await instances.patch(ref, `annotate ${ref.mark.name}`, () => ({ config: { [keys.note]: note } }));
    },
    unsettle: async (ref) => {
      const { instances } = await this.#check();
      await instances.patch(ref, `retire ${ref.mark.name}`, () => ({ config: { "boot.autostart": "false" } }));
    },
    settle: async (ref, port) => {
      const { api, server } = await this.#check();
      const outside = resolveEndpoint(this.#place.settings.endpoint ?? "");
      const { addresses, endpoint } = await settle(api, server, outside, ref, port);
      return { addresses, settings: { ...this.#place.settings, endpoint, identity: server.identity } };
    },
  };

  /** Instances share nothing of ours, so this only confirms that none is left. */
  async removeShared(scope: Scope): Promise<void> {
    checkEmpty(`cloud "${this.#place.name}"`, await this.list(scope.controller), scope);
  }

  #connect(): Api {
    this.#api ??= connect(this.#place, this.#trace);
    return this.#api;
  }

  /** Every call begins here. */
  async #check(): Promise<Checked> {
    const api = this.#connect();
    return { api, server: await checkServer(api, this.#place.settings.identity), instances: new Instances(api) };
  }

  /** Only reads, so whatever goes wrong here, nothing has happened. */
  async #prepare(spec: LxdSpec): Promise<Checked & { launch: Launch }> {
    try {
      const checked = await this.#check();
      return { ...checked, launch: await planLaunch(checked.api, checked.server, spec) };
    } catch (cause) {
      const { message, detail, hint } = asGrigriError(cause);
      throw new GrigriError("cloud-refused", `cannot create ${spec.mark.name}: ${message}`, { cause, detail, hint });
    }
  }

  async #guest(ref: InstanceRef): Promise<Guest> {
    const { api, instances } = await this.#check();
    return new Guest(api, (await instances.need(ref)).name);
  }
}

export function checkEmpty(where: string, listed: readonly Instance[], { model }: Scope): void {
  const left = listed.filter(({ name, mark }) =>
    mark ? mark.name === name && (model === undefined || mark.model === model) : model === undefined,
  );
  if (left.length === 0) return;
  throw new GrigriError("leftovers", `${where} still has instances`, {
    detail: left.map(({ name, state }) => `${name} (${state})`).join(", "),
  });
}

function connect({ name, settings, credential }: Place, trace: Trace | undefined): Api {
  const endpoint = resolveEndpoint(settings.endpoint ?? "");
  const project = settings.project || "default";
  if (endpoint.kind === "socket") return new Api(new Transport(endpoint, undefined, trace), project);
  if (credential?.["client-cert"]) return new Api(new Transport(endpoint, readKeys(credential), trace), project);
  throw new GrigriError("unauthorized", `cloud "${name}" is reached over TLS, and needs a certificate credential`, {
    hint: `run "grigri add-credential ${name}"`,
  });
}

function setState(
  api: Api,
  { name }: InstanceRecord,
  body: { action: string; timeout?: number; force?: true },
): Promise<void> {
  return api.change({
    doing: `${body.action} ${name}`,
    method: "PUT",
    path: `${pathOf(name)}/state`,
    body,
    timeoutMs: changeMs,
  });
}

async function powerOff(api: Api, record: InstanceRecord | undefined): Promise<void> {
  if (!record || record.status === "Stopped") return;
  await setState(api, record, { action: "stop", force: true }).catch((error) => {
    // LXD stops a broken VM. A broken container it calls stopped already, and would delete with its processes running.
    if (stateOf(record) !== "broken" || !/already stopped/i.test(error.detail ?? "")) throw error;
    if (record.config?.["volatile.last_state.power"] !== "RUNNING") return;
    throw new GrigriError(
      "cloud-refused",
      `cannot stop ${record.name}: LXD has lost touch with it, and it may still run`,
      {
        hint: `if this lasts, kill the process "[lxc monitor] ... ${record.name}" on its host`,
      },
    );
  });
}

/** Before it is even stopped. We take no snapshots, set no protection and tie no volume to it, so each is a user's word. */
async function checkDeletable(api: Api, { name, expanded_config, expanded_devices }: InstanceRecord): Promise<void> {
  const protection = "security.protection.delete";
  if (isTrue(expanded_config?.[protection])) {
    throw new GrigriError("cloud-refused", `cannot delete ${name}: it is protected by ${protection}`, {
      hint: `to let it go, run "${api.command("config set", name, `${protection}=false`)}"`,
    });
  }
  // Incus 7 has these.
  const tied = Object.entries(expanded_devices ?? {}).filter(
    ([, { type, dependent }]) => type === "disk" && isTrue(dependent),
  );
  if (tied[0]) {
    throw new GrigriError("cloud-refused", `cannot delete ${name}: its dependent volumes would go with it`, {
      detail: tied.map(([, { pool, source }]) => `${pool}/${source}`).join(", "),
      hint: `detach each, as in "${api.command("config device remove", name, tied[0][0])}"`,
    });
  }
  const urls = await api.get(urlList, `list the snapshots of ${name}`, `${pathOf(name)}/snapshots`);
  const snapshots = (urls ?? []).map((url) => url.replace(/\?.*/, "").replace(/.*\//, ""));
  if (snapshots.length === 0) return;
  const example = api.client === "incus" ? `snapshot delete ${name} ${snapshots[0]}` : `delete ${name}/${snapshots[0]}`;
  throw new GrigriError("cloud-refused", `cannot delete ${name}: its snapshots would go with it`, {
    detail: snapshots.join(", "),
    hint: `copy it if you want them, then delete each, as in "${api.command(example)}"`,
  });
}

function profileHint({ profiles = {} }: LxdSpec, detail: string): string | undefined {
  const names = Object.keys(profiles).join(", ");
  return names && /config|device/i.test(detail) ? `check the lxd-profile.yaml of ${names}` : undefined;
}

function explainDelete(error: unknown, { name }: InstanceRecord): unknown {
  if (!hasCode(error, "cloud-failed") || !/subvolume writable/i.test(error.detail ?? "")) return error;
  return new GrigriError("cloud-failed", error.message, {
    detail: error.detail,
    hint: `LXD cannot delete a half-made instance on btrfs until you rmdir its empty folder, storage-pools/POOL/containers/${name}, on the host`,
  });
}
