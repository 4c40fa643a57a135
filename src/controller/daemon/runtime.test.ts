import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listen, temporaryFolder } from "../../client/stand-in.fixture.ts";
import { RuntimeStore } from "../../host/runtime-store.ts";
import { bootData } from "../agents/seed.ts";
import { runtimePorts } from "./runtime.ts";

const sha256 = (content) => createHash("sha256").update(content).digest("hex");

test("a machine of another architecture gets its own Node from its model's mirror, or a diagnosis", async () => {
  const [architecture, arch] = process.arch === "arm64" ? ["amd64", "x64"] : ["arm64", "arm64"];
  const [folder, name] = [temporaryFolder(), `node-v1-linux-${arch}`];
  mkdirSync(join(folder, name, "bin"), { recursive: true });
  writeFileSync(join(folder, name, "bin/node"), "the other Node");
  const archive = execFileSync("tar", ["-czf", "-", "-C", folder, name]);
  const server = createServer(({ url }, response) =>
    response.writeHead(url === `/full/v1/${name}.tar.gz` ? 200 : 404).end(archive),
  );
  const site = `http://${await listen(server)}`;
  const release = { version: "v1", builds: { [architecture]: { arch, sha256: sha256(archive) } } };
  const ports = runtimePorts(new RuntimeStore(join(folder, "runtime"), { release, mirror: `${site}/unused` }), {
    ofController: () => ({ "agent-metadata-url": `${site}/empty` }),
    of: (model) => (model === "mirrored" ? { "agent-metadata-url": `${site}/full` } : {}),
  });
  const boot = (model) =>
    bootData(
      { ...ports, addresses: () => ["192.0.2.1:17070"] },
      { caCert: "" },
      { mark: { model, machine: "0" }, token: "t", architecture, cloud: { type: "maas" } },
    );

  await expect(boot("plain")).rejects.toMatchObject({
    code: "cloud-refused",
    message: expect.stringContaining(`Node.js for ${architecture} machines from ${site}/empty/`),
    detail: "HTTP 404",
    hint: expect.stringContaining("agent-metadata-url"),
  });
  expect((await boot("mirrored")).script).toContain(sha256("the other Node"));
});
