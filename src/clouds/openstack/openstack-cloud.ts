/** The `openstack` cloud: one project in one region. See docs/openstack.md. */

import type { Check } from "../../base/checks.ts";
import type { Place } from "../../base/cloud-definition.ts";
import { parseDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import type { CloudFacts, Instance } from "../../base/instances.ts";
import { own, type Strings } from "../../base/records.ts";
import { scrub } from "../../base/scrub.ts";
import { hostPort } from "../../host/controller-folder.ts";
import type { Cloud, InstanceRef, InstanceSpec, Scope, Trace } from "../cloud.ts";
import type { Firewall } from "../firewall.ts";
import { words } from "../shape.ts";
import { Transport } from "../transport.ts";
import type { Volumes } from "../volumes.ts";
import { recode } from "../words.ts";
import { Api } from "./api.ts";
import { checkProject } from "./checks.ts";
import { CinderVolumes } from "./cinder.ts";
import { Creation } from "./creation.ts";
import { readEvidence } from "./evidence.ts";
import { readFacts } from "./facts.ts";
import { Rejection } from "./faults.ts";
import { httpLimits } from "./http.ts";
import { type Launch, planLaunch, type Wanted } from "./launch.ts";
import { keys } from "./marks.ts";
import { writeNote } from "./notes.ts";
import { faultOf, stateOf, toInstance } from "./records.ts";
import { deleteMetadata, releaseInstance, removeInstance } from "./removal.ts";
import { SecurityGroups } from "./security-groups.ts";
import { idleServer, listInstances, listParts, needServer } from "./servers.ts";
import type { ServerRecord } from "./shapes.ts";

/** Machines come in batches, which need not each list the images, flavors and networks. */
const launchKeptMs = 10_000;
const bootLogLines = 100;
const startActions: Strings = {
  SHUTOFF: "os-start",
  PAUSED: "unpause",
  SUSPENDED: "resume",
  SHELVED: "unshelve",
  SHELVED_OFFLOADED: "unshelve",
};

/** A resource is listed before its create is answered, and a service gives up on its own back end after a minute. */
const usualSettlingTime = "60s";

export class OpenStackCloud implements Cloud {
  readonly settleMs: number;
  readonly firewall: Firewall;
  readonly volumes: Volumes;
  readonly #place: Place;
  readonly #api: Api;
  readonly #trace: Trace | undefined;
  readonly #architecture: string;
  readonly #launches = new Map<string, Promise<Launch>>();

  constructor(place: Place, trace?: Trace, limits = httpLimits) {
    this.#place = place;
    this.#trace = trace;
    this.settleMs = parseDuration(place.settings["settling-time"] || usualSettlingTime);
    this.#api = new Api(new Transport(place.settings, limits, trace), place);
    this.#architecture = place.settings.architecture || "amd64";
    this.firewall = new SecurityGroups(this.#api);
    this.volumes = new CinderVolumes(this.#api);
  }

  describe(): Promise<CloudFacts> {
    return readFacts(this.#api, this.#architecture);
  }

  checks(wanted: Wanted): Promise<Check[]> {
    return checkProject({ api: this.#api, place: this.#place, trace: this.#trace }, wanted, this.#architecture);
  }

  list(controller: string): Promise<Instance[]> {
    return listInstances(this.#api, controller);
  }

  async create(spec: InstanceSpec): Promise<Instance> {
    // Only reads, so whatever goes wrong here, nothing has happened.
    const launch = await this.#plan(spec).catch((error) => {
      throw recode("cloud-refused", error, `cannot create ${spec.mark.name}: `);
    });
    return new Creation(this.#api, spec, launch).run(this.#place.settings["keep-broken"] === "true");
  }

  async start(ref: InstanceRef): Promise<void> {
    const server = (await idleServer(this.#api, ref)) ?? (await needServer(this.#api, ref));
    if (stateOf(server) === "running") return;
    const action = own(startActions, server.status);
    if (action) return this.#act(ref, server, "start", action);
    throw new GrigriError("cloud-refused", `cannot start ${server.name}: it is in the state ${server.status}`, {
      detail: server.fault && faultOf(server),
      hint: `see "openstack server show ${server.id}"`,
    });
  }

  async stop(ref: InstanceRef): Promise<void> {
    const server = await idleServer(this.#api, ref);
    if (server && !["stopped", "half-made"].includes(stateOf(server))) await this.#act(ref, server, "stop", "os-stop");
  }

  remove(ref: InstanceRef): Promise<void> {
    return removeInstance(this.#api, ref);
  }

  release(ref: InstanceRef): Promise<void> {
    return releaseInstance(this.#api, ref);
  }

  async bootLog(ref: InstanceRef): Promise<string> {
    const server = await needServer(this.#api, ref);
    if (stateOf(server) === "half-made") return faultOf(server);
    const { body } = await this.#api.send({
      doing: `read the console of ${server.name}`,
      service: "nova",
      method: "POST",
      path: ["servers", server.id, "action"],
      body: { "os-getConsoleOutput": { length: bootLogLines } },
    });
    return scrub(words(body.output));
  }

  async evidence(ref: InstanceRef): Promise<Strings> {
    return readEvidence(this.#api, await needServer(this.#api, ref));
  }

  readonly hosting: NonNullable<Cloud["hosting"]> = {
    annotate: async (ref, note) => {
      const metadata = writeNote(note);
      const server = (await idleServer(this.#api, ref)) ?? (await needServer(this.#api, ref));
      // Nova stores all of one call's items in one transaction, so the note is the old one or the new.
      const call = { doing: `annotate ${server.name}`, service: "nova", method: "POST" } as const;
      await this.#api.send({ ...call, path: ["servers", server.id, "metadata"], body: { metadata } });
      const surplus = Object.keys(server.metadata).filter((key) => key.startsWith(keys.note) && !(key in metadata));
      await deleteMetadata(this.#api, server, surplus);
    },
    settle: async (ref, port) => {
      const { publicAddress, addresses } = toInstance(await needServer(this.#api, ref), await listParts(this.#api));
      const hosts = [...(publicAddress ? [publicAddress] : []), ...addresses];
      return {
        addresses: hosts.map((host) => hostPort(host, port)),
        settings: this.#place.settings,
      };
    },
  };

  /** Groups and volumes are removed by calls of their own, so this only confirms that no instance is left. */
  async removeShared({ controller, model }: Scope): Promise<void> {
    const left = (await this.list(controller)).filter(({ name, mark }) =>
      mark ? mark.name === name && (model === undefined || mark.model === model) : model === undefined,
    );
    if (left.length === 0) return;
    throw new GrigriError("leftovers", `cloud "${this.#place.name}" still has instances`, {
      detail: left.map(({ name, state }) => `${name} (${state})`).join(", "),
    });
  }

  #plan({ base, constraints, settings, zone }: Wanted): Promise<Launch> {
    const wanted = { base, constraints, settings, zone };
    const key = JSON.stringify(wanted);
    const kept = this.#launches.get(key);
    if (kept) return kept;
    const launch = planLaunch(this.#api, wanted, this.#architecture);
    const forget = (): void => void this.#launches.delete(key);
    this.#launches.set(key, launch);
    launch.then(() => setTimeout(forget, launchKeptMs).unref(), forget);
    return launch;
  }

  /** Returns once Nova has finished. */
  async #act(ref: InstanceRef, { id, name }: ServerRecord, verb: "start" | "stop", action: string): Promise<void> {
    const doing = `${verb} ${name}`;
    const conflict = await this.#api
      .send({ doing, service: "nova", method: "POST", path: ["servers", id, "action"], body: { [action]: null } })
      .then(undefined, (error) => {
        // Someone else may have just asked for the same.
        if (error instanceof Rejection && error.status === 409) return error;
        throw error;
      });
    const server = await idleServer(this.#api, { mark: ref.mark, id });
    if ((server ? stateOf(server) : "stopped") === (verb === "start" ? "running" : "stopped")) return;
    if (conflict instanceof Rejection) throw conflict;
    throw new GrigriError("cloud-failed", `cannot ${doing}: it is ${server?.status ?? "gone"}`, {
      detail: server?.fault && faultOf(server),
      hint: `see "openstack server event list ${id}"`,
    });
  }
}
