/** Ties a sandbox to vitest. */
import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { probeLocal } from "../../../src/clouds/local/index.ts";
import { Model } from "./model.ts";
import { Sandbox } from "./sandbox.ts";

export type Isolation = "namespaces" | "processes";

export interface Suite {
  readonly sandbox: Sandbox;
  readonly isolation: Isolation;
  /** A model that is destroyed when the calling test ends. */
  addModel(...config: string[]): Promise<Model>;
}

interface Options {
  /** By default, the best that this host and user can have. */
  readonly isolation?: Isolation;
  readonly bootstrap?: boolean;
}

export const controllerName = "e2e";
export const bestIsolation: Isolation = (await probeLocal()).isolation;

/** A suite with a local controller of its own, which must leave nothing behind. */
export function describeLocal(title: string, options: Options, define: (suite: Suite) => void): void {
  const { isolation = bestIsolation, bootstrap = true } = options;
  const missing =
    (process.platform !== "linux" && "Linux, to find processes in /proc") ||
    (isolation === "namespaces" && bestIsolation !== isolation && "root and namespaces");
  if (missing) console.warn(`Not running "${title}" (${isolation}): it needs ${missing}.`);

  describe.runIf(!missing)(`${title} (${isolation})`, () => {
    let sandbox: Sandbox;
    let models = 0;
    beforeAll(async () => {
      sandbox = new Sandbox(isolation === "processes" ? { GRIGRI_LOCAL_ISOLATION: isolation } : {});
      if (bootstrap) await sandbox.run("bootstrap", "local", controllerName);
    });
    afterAll(() => sandbox.close());

    define({
      isolation,
      get sandbox() {
        return sandbox;
      },
      async addModel(...config) {
        const name = `model-${models++}`;
        await sandbox.run("add-model", name, ...config.map((setting) => `--config=${setting}`));
        onTestFinished(async () => {
          await sandbox.run("destroy-model", name, "--no-prompt", "--timeout", "20s");
        });
        return new Model(sandbox, name);
      },
    });
  });
}
