import { resolve } from "node:path";
import { addModel, type NewModel } from "../admin/add-model.ts";
import type { BootstrapOptions as Bootstrapping } from "../admin/bootstrap-request.ts";
import type { Reporter } from "../admin/reporter.ts";
import { Connection } from "../client/connection.ts";
import type { RemovalReport, Teardown } from "../client/destroy-model.ts";
import { ClientFiles } from "../client/files.ts";
import { refreshModels } from "../client/models.ts";
import { saveNews } from "../client/news.ts";
import { chooseController, chooseModel } from "../client/target.ts";
import type { Call, CallParams, Stream, StreamParams } from "../protocol/operations.ts";
import type { CallResults, ModelInfo, StreamEvents } from "../protocol/results.ts";
import { type Context, completeReporter } from "./context.ts";
import { asText, type Settings } from "./deploy.ts";
import { Model } from "./model.ts";

export interface ClientOptions {
  /** The client's files. By default those of the command line, in `$GRIGRI_DATA` or `~/.local/share/grigri`. */
  readonly folder?: string | undefined;
  /** Hears of steps, warnings and what is being waited for. */
  readonly reporter?: Partial<Reporter> | undefined;
}

export interface BootstrapOptions
  extends ClientOptions,
    Pick<Bootstrapping, "credential" | "base" | "constraints" | "placement" | "keepBroken"> {
  readonly config?: Settings | undefined;
  readonly modelDefaults?: Settings | undefined;
}

function filesIn(folder: string | undefined): ClientFiles {
  return new ClientFiles(folder === undefined ? undefined : resolve(folder));
}

/** A controller that this client knows: by default the current one. Nothing is dialled until the first call. */
export function connect(name?: string, { folder, reporter }: ClientOptions = {}): Controller {
  return new Controller(filesIn(folder), name, completeReporter(reporter));
}

/** Makes a controller on `cloud` or `cloud/region`, or finishes making it. It does not become the current one. */
export async function bootstrap(cloud: string, name: string, options: BootstrapOptions = {}): Promise<Controller> {
  const [files, reporter] = [filesIn(options.folder), completeReporter(options.reporter)];
  const settings = { config: asText(options.config), modelDefaults: asText(options.modelDefaults) };
  const admin = await import("../admin/bootstrap.ts");
  await admin.bootstrap({ ...options, ...settings, files, cloud, name, reporter });
  return new Controller(files, name, reporter);
}

/** It holds no socket between calls, so there is nothing to close. */
export class Controller {
  readonly name: string;
  readonly #context: Context;

  /** @internal */
  constructor(files: ClientFiles, named: string | undefined, reporter: Reporter) {
    const { controller, record } = chooseController(files, named);
    const connection = new Connection(record, controller, {
      async recover(failure) {
        if (record.type !== "local") throw failure;
        await (await import("../admin/lifecycle.ts")).reviveController(files, controller, reporter);
        return chooseController(files, controller).record;
      },
      onNews: (news) => saveNews(files, { controller, record }, news, reporter.warn),
    });
    this.name = controller;
    this.#context = { files, connection, reporter };
  }

  /** Any operation. It resolves once the change is on the controller's disk, and is never sent twice. */
  call<C extends Call>(name: C, params: CallParams<C>): Promise<CallResults[C]> {
    return this.#context.connection.call(name, params);
  }

  /** Any stream. It ends when the controller ends it or the signal aborts, and throws `unreachable` if it breaks. */
  stream<S extends Stream>(name: S, params: StreamParams<S>, signal?: AbortSignal): AsyncIterable<StreamEvents[S]> {
    return this.#context.connection.stream(name, params, signal);
  }

  models(): Promise<readonly ModelInfo[]> {
    return refreshModels(this.#context.files, this.#context.connection);
  }

  /** By name, `owner/name` or UUID; by default the current one. */
  async model(name?: string): Promise<Model> {
    const model = name ?? chooseModel(this.#context.files, `${this.name}:`).model;
    return new Model(this.#context, await this.call("show-model", { model }));
  }

  /** A cloud or credential that the controller lacks is taken from the client's files. */
  async addModel(
    name: string,
    options: Omit<NewModel, "config"> & { readonly config?: Settings } = {},
  ): Promise<Model> {
    const maker = { ...this.#context, ...chooseController(this.#context.files, this.name) };
    return new Model(this.#context, await addModel(maker, name, { ...options, config: asText(options.config) }));
  }

  /** Resolves once the cloud holds nothing of it. If it is interrupted, the same call finishes the job. */
  async destroy(options: Teardown & { readonly destroyAllModels?: boolean } = {}): Promise<RemovalReport> {
    const { files, reporter } = this.#context;
    const { force = false, destroyAllModels = false } = options;
    const { destroyController } = await import("../admin/destroy-controller.ts");
    return destroyController({ ...options, force, destroyAllModels, files, name: this.name, reporter });
  }
}
