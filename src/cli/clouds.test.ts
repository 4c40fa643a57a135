import { X509Certificate } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CloudFiles } from "../client/cloud-files.ts";
import { listen } from "../client/stand-in.fixture.ts";
import { newClientCertificate } from "../clouds/lxd/trust.ts";
import { cli, shop } from "./run.fixture.ts";

const keys = await newClientCertificate();
const keyLine = keys.key.split("\n")[1];
const certificate = {
  "auth-type": "certificate",
  "client-cert": keys.cert,
  "client-key": keys.key,
  "server-cert": keys.cert,
};
const credentials = (named) => JSON.stringify({ credentials: { lab: named } });
const clouds = (endpoint) => `clouds:\n  lab: {type: lxd, endpoint: "${endpoint}", regions: {east: {}, west: {}}}\n`;
const added = { changes: [], warnings: [], model: { ...shop, name: "new", cloud: "lab", region: "west" } };
const refusal = (code) => () => ({ error: { code, message: "no" } });

async function withLab(answers = {}, endpoint = "https://lab.invalid") {
  const context = await cli({ clouds: [], ...answers });
  expect((await context.grigri("add-cloud lab -f -", clouds(endpoint))).code).toBe(0);
  return { ...context, store: new CloudFiles(context.files.folder) };
}

/** As much of LXD as takes a token. */
async function tokenTaker() {
  const redeemed = [];
  const server = createServer(keys, (request, response) => {
    if (request.method === "POST") redeemed.push(request.url);
    response.end(JSON.stringify({ type: "sync", status_code: 200, metadata: { api_extensions: [] } }));
  });
  const fingerprint = new X509Certificate(keys.cert).fingerprint256.replaceAll(":", "").toLowerCase();
  const token = btoa(JSON.stringify({ secret: "s", fingerprint }));
  const file = credentials({ ops: { "auth-type": "interactive", "trust-token": token } });
  return { endpoint: `https://${await listen(server)}`, token, file, redeemed };
}

test("files that a credential names are read, and its secrets are shown only on request", async () => {
  const { grigri, files, store } = await withLab();
  writeFileSync(join(files.folder, "key.pem"), keys.key.replaceAll("\n", "\r\n"));
  writeFileSync(join(files.folder, "in.yaml"), credentials({ ops: { ...certificate, "client-key": "key.pem" } }));
  expect((await grigri(`add-credential lab -f ${files.folder}/in.yaml`)).code).toBe(0);
  expect(store.credential("lab")).toEqual({ name: "ops", value: certificate });
  expect(statSync(join(files.folder, "credentials.yaml")).mode & 0o777).toBe(0o600);
  for (const line of ["credentials --format json", "credentials --format yaml", "show-credential lab ops"]) {
    const { stdout } = await grigri(line);
    expect([stdout.includes("client-cert"), stdout.includes(keyLine)]).toEqual([true, false]);
    expect((await grigri(`${line} --show-secrets`)).stdout).toContain(keyLine);
  }
});

test("the table of clouds says that the client holds one, as that of credentials does", async () => {
  const { grigri } = await withLab();
  expect((await grigri("clouds --client")).stdout).toMatch(/^lab .* client$/m);
  expect(JSON.parse((await grigri("clouds --client --format json")).stdout).lab.defined).toBe("local");
});

test.each(["maas", "openstack"])("a cloud of type %s needs a credential over plain HTTP too", async (type) => {
  const { grigri } = await withLab();
  await grigri("add-cloud plain --file -", `clouds: {plain: {type: ${type}, endpoint: "http://127.0.0.1:1"}}`);
  expect((await grigri("doctor plain")).stderr).toContain("grigri add-credential plain");
});

test("a key that has lost its first line is not quoted as a path", async () => {
  const { grigri } = await withLab();
  const { code, stderr } = await grigri(
    "add-credential lab -f - --debug",
    credentials({ ops: { ...certificate, "client-key": keyLine } }),
  );
  expect([code, stderr.includes("neither PEM"), stderr.includes(keyLine)]).toEqual([1, true, false]);
});

test("a trust token is traded once, and only the certificate is kept", async () => {
  const { endpoint, token, file, redeemed } = await tokenTaker();
  const { grigri, files, store } = await withLab({}, endpoint);
  expect((await grigri("add-credential lab -f -", file)).code).toBe(0);
  expect(store.credential("lab").value).toMatchObject({ "auth-type": "certificate", "server-cert": keys.cert });
  expect(readFileSync(join(files.folder, "credentials.yaml"), "utf8")).not.toContain(token);
  expect((await grigri("add-credential lab -f -", file)).stderr).toContain("update-credential");
  expect(redeemed).toHaveLength(1);
});

test("a spent token's certificate is kept even if the controller refuses it", async () => {
  const { endpoint, file } = await tokenTaker();
  const answers = { "put-credential": refusal("storage-failed"), clouds: [] };
  const { grigri, store } = await withLab(answers, endpoint);
  answers.clouds.push({ name: "lab", definition: store.clouds().lab, credentials: [] });
  expect((await grigri("add-credential lab -f - -c dev", file)).code).toBe(1);
  expect(store.credential("lab", "ops").value["auth-type"]).toBe("certificate");
});

test("add-model uploads what the controller lacks, and notes the place before it asks", async () => {
  let noted: unknown;
  const { grigri, files, received, sent } = await withLab({
    "add-model": () => {
      noted = files.placesOf("dev");
      return { result: added };
    },
  });
  await grigri("add-credential lab -f -", credentials({ ops: certificate, spare: certificate }));
  expect((await grigri("add-model new lab")).stderr).toContain("default-credential lab NAME");
  expect((await grigri("add-model new lab/wset")).stderr).toContain('did you mean "west"?');
  await grigri("default-credential lab ops");
  expect((await grigri("add-model new lab/west --config project=p")).code).toBe(0);
  expect(received.map(({ name }) => name).filter((name) => name !== "clouds")).toEqual([
    "put-cloud",
    "put-credential",
    "add-model",
  ]);
  expect(sent("add-model")).toMatchObject([
    { name: "new", cloud: "lab/west", credential: "ops", config: { project: "p" } },
  ]);
  expect(noted).toEqual([{ model: "admin/new", cloud: "lab", region: "west", project: "p", credential: "ops" }]);
  files.updateModels("dev", [], ["admin/new"]);
  expect(files.placesOf("dev")).toEqual([]);
});

test.each([
  ["already-exists", 0],
  ["unreachable", 0],
  ["unavailable", 1],
])("after add-model fails as %s, %i places are remembered", async (code, length) => {
  const { grigri, files, sent } = await withLab({ "add-model": refusal(code) });
  writeFileSync(process.env.LXD_SOCKET ?? "", "");
  expect((await grigri("add-model new lxd")).code).toBe(1);
  expect(sent("put-cloud")).toMatchObject([{ name: "localhost" }]);
  expect(files.placesOf("dev")).toHaveLength(length);
});

test.each(["add-model new localhost", "add-cloud localhost -c dev"])(
  "%s does not leave the controller to find another LXD than LXD_SOCKET's",
  async (line) => {
    const { grigri, sent } = await withLab();
    expect(await grigri(line)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(process.env.LXD_SOCKET ?? ""),
    });
    expect(sent("put-cloud")).toEqual([]);
  },
);

test("a cloud is changed only by update-cloud, and a built-in one never", async () => {
  const { grigri, store } = await withLab();
  const moved = clouds("https://moved.invalid");
  expect((await grigri("add-cloud lab -f -", moved)).stderr).toContain("update-cloud");
  expect((await grigri("update-cloud lab -f -", moved)).code).toBe(0);
  expect(store.clouds().lab.endpoint).toBe("https://moved.invalid");
  expect((await grigri("remove-cloud localhost")).stderr).toContain("built in");
});

test("a credential for one of Juju's public clouds is kept, with a warning, and its secret is not shown", async () => {
  const { grigri, store } = await withLab();
  const me = { "auth-type": "access-key", "access-key": "AKIA", "secret-key": "hunter2" };
  const file = JSON.stringify({ credentials: { aws: { me, "default-region": "us-east-1" } } });
  const added = await grigri("add-credential aws -f -", file);
  expect(added).toMatchObject({ code: 0, stderr: expect.stringContaining('grigri cannot use cloud "aws"') });
  expect(store.credential("aws").value).toEqual(me);
  const { stdout } = await grigri("credentials aws --client --format yaml");
  expect([stdout.includes("AKIA"), stdout.includes("hunter2")]).toEqual([true, false]);
  expect((await grigri("remove-credential aws me")).code).toBe(0);
  expect(store.credentialNames("aws")).toEqual([]);
});
