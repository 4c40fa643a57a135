/** Runs a bootstrap that must fail on a simulated MAAS, and checks what must hold after any such failure. */
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { inspect } from "node:util";
import { afterAll, beforeAll, type TestContext, vi } from "vitest";
import { bootstrap } from "../../src/admin/bootstrap.ts";
import type { BootstrapOptions } from "../../src/admin/bootstrap-request.ts";
import type { Reporter } from "../../src/admin/reporter.ts";
import { asGrigriError, type ErrorCode } from "../../src/base/errors.ts";
import { describeFailure } from "../../src/cli/render/failure.ts";
import { CloudFiles } from "../../src/client/cloud-files.ts";
import { ClientFiles } from "../../src/client/files.ts";
import { showRequests } from "../../src/host/debug.ts";
import { nodeTokenSecret } from "./lifecycle.ts";
import { decodeUserData } from "./machines.ts";
import { MaasSimulator, type SimulatorOptions } from "./simulator.ts";

// Where Node is not the build that the nodes need, bootstrap would download one.
vi.mock(import("../../src/host/runtime-node.ts"), async (original) => ({
  ...(await original()),
  nodeFor: async () => process.execPath,
}));

/** At these addresses a node answers with a host key of its own. To all others there is no route. */
export const answeringSubnet = { name: "pxe", cidr: "127.21.0.0/24" };

const standInForSsh = `#!/bin/sh
case "$*" in
  *@127.21.*) echo "Host key verification failed." >&2 ;;
  *@*) echo "ssh: connect to host port 22: No route to host" >&2 ;;
  *) exit 0 ;;
esac
exit 255
`;

/** What `--debug` would have shown of all the file's bootstraps. */
export const debugLines: string[] = [];

/** No node boots here, so none is dialled or sent a runtime. The user's own keys and proxies play no part either. */
export function useScenes(): void {
  const folder = mkdtempSync(join(tmpdir(), "grigri-ssh-"));
  beforeAll(() => {
    showRequests((line) => debugLines.push(line));
    writeFileSync(join(folder, "ssh"), standInForSsh, { mode: 0o755 });
    vi.stubEnv("PATH", folder + delimiter + process.env.PATH);
    vi.stubEnv("HOME", folder);
    for (const name of ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"]) vi.stubEnv(name, undefined);
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
}

export interface Attempt extends Partial<Pick<BootstrapOptions, "constraints" | "base" | "placement" | "config">> {
  readonly endpoint?: string;
  readonly key?: string;
}

export interface Failure {
  readonly code: ErrorCode;
  /** As the command line prints it. */
  readonly error: string;
  readonly warnings: string;
  /** The steps and the warnings, in order. */
  readonly progress: string;
  readonly evidence: string;
}

export class Scene {
  readonly maas: MaasSimulator;
  readonly folder = mkdtempSync(join(tmpdir(), "grigri-maas-"));
  /** The nodes that may have an owner at the end. */
  heldAfter: string[] = [];
  readonly #expect: TestContext["expect"];
  #onWarning = (_text: string): void => {};

  static async open({ expect, onTestFinished }: TestContext, options: SimulatorOptions = {}): Promise<Scene> {
    const scene = new Scene(await MaasSimulator.start({ stepMs: 0, ...options }), expect);
    onTestFinished(async () => {
      await scene.maas.close();
      rmSync(scene.folder, { recursive: true });
    });
    return scene;
  }

  private constructor(maas: MaasSimulator, expect: TestContext["expect"]) {
    this.maas = maas;
    this.#expect = expect;
  }

  /** A stalled node has been silent for eleven minutes. MAAS gives up on it only once the user has been warned. */
  hurry(): void {
    const backdate = (): void => {
      for (const event of this.maas.site.events) event.at = Date.now() - 11 * 60_000;
    };
    this.maas.intercept("query", backdate, Infinity);
    this.#onWarning = (text) => {
      const deploying = this.maas.site.nodes.find(({ status }) => status === "Deploying");
      if (deploying && text.includes("stalled")) this.maas.timeOut(deploying.hostname);
    };
  }

  /** The host names of the nodes that have been reimaged, once for each time. */
  reimaged(): string[] {
    return this.maas.site.nodes.flatMap(({ hostname, deployments }) => Array(deployments).fill(hostname));
  }

  #addCloud({ endpoint = this.maas.url, key = this.maas.key() }: Attempt): void {
    const files = new CloudFiles(this.folder);
    const config = { "settling-time": "100ms" };
    files.saveCloud("rack", { type: "maas", authTypes: ["oauth1"], endpoint, regions: [], caCertificates: [], config });
    files.saveCredential("rack", "mine", { "auth-type": "oauth1", "maas-oauth": key });
  }

  async bootstrap(attempt: Attempt = {}): Promise<Failure> {
    this.#addCloud(attempt);
    const progress: string[] = [];
    const warnings: string[] = [];
    const waits: string[] = [];
    const reporter: Reporter = {
      step: (text) => progress.push(text),
      progress: ({ unmet }) => waits.push(JSON.stringify(unmet)),
      warn: (text) => {
        for (const list of [progress, warnings]) list.push(text);
        this.#onWarning(text);
      },
    };
    const options = { files: new ClientFiles(this.folder), cloud: "rack", name: "main", config: {}, reporter };
    const error = await bootstrap({ ...options, ...attempt }).then(
      () => Promise.reject(new Error("the bootstrap succeeded")),
      asGrigriError,
    );
    const told = { error: describeFailure(error), warnings: warnings.join("\n"), progress: progress.join("\n") };
    this.#checkAftermath(
      [told.error, inspect(error, { depth: null }), ...progress, ...waits, ...debugLines].join("\n"),
    );
    const evidence = this.#files().filter(([path]) => path.startsWith("evidence"));
    return { code: error.code, ...told, evidence: evidence.map(([, text]) => text).join("\n") };
  }

  /** No node stays ours, none was deleted, and no secret is in the output or in any file but the credential's own. */
  #checkAftermath(output: string): void {
    const { maas } = this;
    this.#expect(maas.held()).toEqual(this.heldAfter);
    this.#expect(maas.requests.filter(({ method }) => method === "DELETE")).toEqual([]);
    const texts = [["the output", output], ...this.#files().filter(([path]) => basename(path) !== "credentials.yaml")];
    const secrets = this.#secrets();
    const leaks = texts.flatMap(([where, text]) =>
      secrets.filter((one) => text?.includes(one)).map((one) => [where, one]),
    );
    this.#expect(leaks).toEqual([]);
  }

  #files(): [path: string, text: string][] {
    return readdirSync(this.folder, { recursive: true, encoding: "utf8" })
      .filter((path) => statSync(join(this.folder, path)).isFile())
      .map((path) => [path, readFileSync(join(this.folder, path), "latin1")]);
  }

  /** User data is sought in pieces, since an echo may be cut short: as it was sent, and the script inside it. */
  #secrets(): string[] {
    const sent = this.maas.requests.flatMap(({ form }) => form.getAll("user_data"));
    const scripts = sent.flatMap((text) => decodeUserData(text).match(/[\w+/]{200,}/g) ?? []);
    const pieces = [...sent, ...scripts].flatMap((text) => text.match(/.{40}/g) ?? []);
    return [...this.maas.site.users.flatMap(({ key }) => key.split(":")), nodeTokenSecret, ...pieces];
  }
}
