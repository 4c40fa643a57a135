/** `npm start`: deploys the example bundle on this machine, with the commands that a user would type. */
import { spawnSync } from "node:child_process";
import { relative } from "node:path";
import { describeError } from "../src/base/errors.ts";
import { packageFile } from "../src/host/installation.ts";
import type { StatusDocument } from "../src/protocol/status.ts";

const controller = "demo";
const model = "example";
const target = ["--model", `${controller}:${model}`];
const cli = packageFile("bin/grigri");

/** Ends this script if the command fails: it has said why by then. */
function grigri(args: readonly string[], stdout: "inherit" | "pipe"): string {
  const result = spawnSync(process.execPath, [cli, ...args], {
    encoding: "utf8",
    stdio: ["inherit", stdout, "inherit"],
  });
  if (result.error) throw result.error;
  if (result.status !== 0) process.exit(result.status ?? 1);
  return result.stdout;
}

function show(...args: string[]): void {
  console.error(`\n$ bin/grigri ${args.join(" ")}`);
  grigri(args, "inherit");
}

function query<T>(...args: string[]): T {
  return JSON.parse(grigri([...args, "--format", "json"], "pipe"));
}

function proxyUrl(): string {
  const units = query<StatusDocument>("status", ...target).applications.proxy?.units ?? {};
  const [address] = Object.values(units).flatMap((unit) => Object.values(unit["published-ports"] ?? {}));
  return address ? `http://${address}` : fail("it has no published port");
}

async function frontPage(url: string): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(30_000) }).catch((error: Error) =>
    fail(`${url}: ${describeError(error.cause ?? error)}`),
  );
  const text = (await response.text()).trim();
  return response.ok ? text : fail(`${url} said ${response.status} ${text}`);
}

function fail(reason: string): never {
  console.error(`ERROR the proxy does not answer: ${reason}\nhint: run bin/grigri debug-log ${target.join(" ")}`);
  process.exit(1);
}

show("bootstrap", "local", controller);
const { models } = query<{ models: readonly { "short-name": string }[] }>("models", "--controller", controller);
if (!models.some((each) => each["short-name"] === model)) show("add-model", model, "--controller", controller);
show("deploy", `./${relative(".", packageFile("examples/bundle.yaml"))}`, ...target);
show("wait", "--status", "active", ...target);
show("status", "--relations", ...target);

const url = proxyUrl();
console.log(`
${url} answers: ${await frontPage(url)}

Write a value through one web unit, and read it through the other:
  curl -X PUT -d world ${url}/kv/hello && curl ${url}/kv/hello

Take it all down:
  bin/grigri destroy-controller ${controller} --destroy-all-models`);
