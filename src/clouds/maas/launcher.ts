/** Takes a node and deploys it. The node is chosen here, since `allocate` cannot be told which ones to avoid. */
import type { Place } from "../../base/cloud-definition.ts";
import { asGrigriError, describeError, GrigriError, hasCode } from "../../base/errors.ts";
import type { InstanceSpec, Wanted } from "../cloud.ts";
import { writeMark } from "../mark-text.ts";
import { userData } from "../user-data.ts";
import { recode } from "../words.ts";
import type { Api, Fields } from "./api.ts";
import { checkNames, listReady, matching, vmHostsFor, whyNone } from "./candidates.ts";
import { isRejection, Rejection } from "./faults.ts";
import { agentName, cleared, type Holding, type Holdings, keys } from "./holdings.ts";
import { architecturesOf, findImage, listImages } from "./images.ts";
import { allocationFields, type Request, ranked, readRequest } from "./matching.ts";
import { type ImageRecord, type MachineRecord, machineRecord, status } from "./shapes.ts";

/** Others may take the chosen node first. */
const mostNodesTried = 10;

type Stock = Readonly<{ images: readonly ImageRecord[]; ready: readonly MachineRecord[]; readAt: number }>;
type Plan = Stock & Readonly<{ request: Request; series: string }>;

export function requestFor({ settings }: Place, wanted: Wanted, images: readonly ImageRecord[]): Request {
  const arch = wanted.constraints.arch ?? architecturesOf(images, settings.architecture)[0];
  return readRequest({ ...wanted.constraints, arch }, wanted.placement, settings.pool);
}

export function seriesFor(
  api: Api,
  base: string,
  { constraints }: Request,
  images: readonly ImageRecord[],
): Promise<string> {
  return findImage(api, images, { base, architecture: constraints.arch ?? "", id: constraints["image-id"] });
}

export class Launcher {
  readonly #api: Api;
  readonly #place: Place;
  readonly #holdings: Holdings;
  /** When each node was last asked for, so that a batch, which shares one list, does not queue for the same one. */
  readonly #askedAt = new Map<string, number>();
  #stock: Promise<Stock> | undefined;

  constructor(api: Api, place: Place, holdings: Holdings) {
    this.#api = api;
    this.#place = place;
    this.#holdings = holdings;
  }

  /** Only reads. Rejects if there is no image, or no node that could fit. */
  async #plan(wanted: Wanted): Promise<Plan> {
    const api = this.#api;
    await api.session();
    this.#stock ??= this.#readStock().finally(() => {
      this.#stock = undefined;
    });
    const stock = await this.#stock;
    const { images, ready } = stock;
    const request = requestFor(this.#place, wanted, images);
    const series = await seriesFor(api, wanted.base, request, images);
    if (matching(ready, request).length === 0) {
      await checkNames(api, request);
      if ((await vmHostsFor(api, request)).length === 0) throw await whyNone(api, ready, request);
    }
    return { ...stock, request, series };
  }

  async launch(spec: InstanceSpec): Promise<Holding> {
    const { mark } = spec;
    const prepared = async (): Promise<[Fields, string, Plan]> => [
      { agent_name: agentName(mark.controller), comment: writeMark(mark) },
      Buffer.from(userData(spec.script, spec.settings)).toString("base64"),
      await this.#plan(spec),
    ];
    const [marking, data, plan] = await prepared().catch((error) => {
      throw recode("cloud-refused", error);
    });
    const machine = await this.#take(spec, plan, marking);
    this.#holdings.follow(mark.controller, machine.system_id);
    try {
      await this.#holdings.annotate(machine, { ...cleared, [keys.mark]: writeMark(mark) });
      // `deploy` allocates a node that someone has released meanwhile, so it carries the mark too.
      const deploying = await this.#api.json(machineRecord, {
        ...{ doing: `deploy ${machine.hostname}`, path: ["machines", machine.system_id], op: "deploy", method: "POST" },
        fields: { ...marking, distro_series: plan.series, user_data: data },
        powerType: machine.power_type,
      });
      return { machine: deploying, name: mark.name, mark, isLeaving: false };
    } catch (error) {
      return this.#afterFailure(spec, machine, error);
    }
  }

  async #readStock(): Promise<Stock> {
    const readAt = performance.now();
    const [images, ready] = await Promise.all([listImages(this.#api), listReady(this.#api)]);
    return { images, ready, readAt };
  }

  async #take(spec: InstanceSpec, { request, ready, readAt }: Plan, marking: Fields): Promise<MachineRecord> {
    const options = { ...marking, bridge_all: spec.settings?.["disable-network-management"] !== "true" };
    const candidates = ranked(matching(ready, request), spec.avoid, spec.zone);
    const { zones } = request.constraints;
    let tries = 0;
    let refusal: Rejection | undefined;
    for (const { system_id: id, hostname, zone } of candidates) {
      if ((this.#askedAt.get(id) ?? 0) > readAt || ++tries > mostNodesTried) continue;
      this.#askedAt.set(id, Number.POSITIVE_INFINITY);
      const fields = { ...options, ...allocationFields(request, zones ? zone.name : undefined), system_id: id };
      const taken = await this.#allocate(spec, fields).finally(() => this.#askedAt.set(id, performance.now()));
      if (taken instanceof Rejection) refusal = taken;
      else if (taken.system_id === id || matching([taken], request).length > 0) return taken;
      else {
        // Before 3.3, MAAS composes a machine on any VM host if the one that was named has just been taken.
        const message = `MAAS made ${taken.hostname} in place of ${hostname}, and it does not match what was asked for`;
        throw new GrigriError("cloud-failed", message);
      }
    }
    const hosts = await vmHostsFor(this.#api, request);
    if (hosts.length > 0) {
      const zone = zones?.find((each) => each === spec.zone) ?? zones?.[0];
      // MAAS ignores `pool` when it composes, and puts the machine in its host's.
      const pod = request.pool ? hosts : undefined;
      const composed = await this.#allocate(spec, { ...options, ...allocationFields(request, zone), pod });
      if (!(composed instanceof Rejection)) return composed;
      refusal = composed;
    }
    const { message, detail = refusal?.detail, hint } = await whyNone(this.#api, ready, request).catch(asGrigriError);
    throw new GrigriError("cloud-refused", message, { detail, hint });
  }

  /** Resolves to MAAS's refusal if nothing matches. A second call would take a second node, so there is none. */
  async #allocate({ mark }: InstanceSpec, fields: Fields): Promise<MachineRecord | Rejection> {
    try {
      const call = { doing: `allocate a node for ${mark.name}`, path: ["machines"], op: "allocate", fields };
      return await this.#api.json(machineRecord, { ...call, method: "POST" });
    } catch (error) {
      if (isRejection(error, 409)) return error;
      if (hasCode(error, "cloud-refused")) throw error;
      const landed = await this.#holdings.find({ mark, id: null }).catch(() => undefined);
      if (landed) return landed.machine;
      throw error;
    }
  }

  /** The node is left for the engine to examine and release. MAAS may have begun in spite of the error. */
  async #afterFailure({ mark }: InstanceSpec, machine: MachineRecord, cause: unknown): Promise<Holding> {
    const holding = await this.#holdings.find({ mark, id: machine.system_id }).catch(() => undefined);
    if (holding?.machine.status === status.deploying || holding?.machine.status === status.deployed) return holding;
    if (holding && cause instanceof Rejection) {
      const fields = { [keys.fault]: describeError(cause), [keys.advice]: cause.hint ?? "" };
      await this.#holdings.annotate(machine, fields).catch(() => undefined);
    }
    throw recode("cloud-failed", cause);
  }
}
