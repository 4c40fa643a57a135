import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import * as discovery from "../admin/discovery.ts";
import { CloudFiles } from "../client/cloud-files.ts";
import { temporaryFolder } from "../client/stand-in.fixture.ts";
import { newClientCertificate } from "../clouds/lxd/trust.ts";
import { cli } from "./run.fixture.ts";
import { run } from "./run.ts";

const { cert } = await newClientCertificate();
const url = "https://keystone.invalid:5000/v3";
const openrc = {
  OS_AUTH_URL: url,
  OS_USERNAME: "ann",
  OS_PASSWORD: " hunter2\r",
  OS_TENANT_NAME: "shop\r",
  OS_USER_DOMAIN_NAME: "Default",
  OS_REGION_NAME: "east",
};
const ann = {
  "auth-type": "userpass",
  username: "ann",
  password: " hunter2",
  "tenant-name": "shop",
  "user-domain-name": "Default",
};
const horizon = `clouds:\n  prod:\n    auth: {auth_url: "${url}", username: ann, project_name: shop}\n`;

/** A host with these variables and files, and nothing of the real one's. */
async function host(env, files = {}, answers = {}) {
  const folder = temporaryFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const where = { env, openStackFolders: [join(folder, "here"), join(folder, "os")], jujuFolder: join(folder, "juju") };
  const spy = vi.spyOn(discovery, "usualWhereabouts").mockReturnValue(where);
  onTestFinished(() => spy.mockRestore());
  const context = await cli(answers);
  const autoload = (flags = "") => context.grigri(`autoload-credentials --no-prompt${flags}`);
  return { ...context, folder, autoload, store: new CloudFiles(context.files.folder) };
}

/** Types each answer once its question has been asked. Resolves to all that the terminal showed. */
async function converse(line, answers) {
  const keyboard = Object.assign(new PassThrough(), { isTTY: true });
  let shown = "";
  const wasTerminal = process.stderr.isTTY;
  process.stderr.isTTY = true;
  const spies = [
    vi.spyOn(process, "stdin", "get").mockReturnValue(keyboard),
    vi.spyOn(process.stderr, "write").mockImplementation((text) => {
      shown += text;
      if (`${text}`.endsWith(": "))
        setImmediate(() => keyboard.write(answers.length ? `${answers.shift()}\r` : "\x04"));
      return true;
    }),
  ];
  const code = await run(line.split(" "));
  for (const spy of spies) spy.mockRestore();
  process.stderr.isTTY = wasTerminal;
  expect([code, answers], shown).toEqual([0, []]);
  return shown;
}

test("the variables give a cloud and a credential, once, and a changed password replaces nothing", async () => {
  const env = { ...openrc };
  const { autoload, grigri, store } = await host(env);
  expect(await autoload()).toMatchObject({ code: 0, stderr: expect.stringContaining('Added cloud "openstack"') });
  expect(store.clouds().openstack).toMatchObject({ type: "openstack", endpoint: url, regions: [{ name: "east" }] });
  expect(await autoload()).toMatchObject({ code: 0, stderr: expect.stringContaining("already has") });
  env.OS_PASSWORD = "changed";
  expect(await autoload()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("update-credential openstack ann"),
  });
  expect(store.credential("openstack")).toEqual({ name: "ann", value: ann });
  const { stdout } = await grigri("credentials --client --format yaml");
  expect([stdout.includes("tenant-name"), stdout.includes("hunter2")]).toEqual([true, false]);
});

test("another project joins the same cloud without taking the default, and another Keystone does not", async () => {
  const env = { ...openrc };
  const { autoload, store } = await host(env);
  await autoload();
  Object.assign(env, { OS_TENANT_NAME: "blog", OS_AUTH_URL: url.replace("/v3", "/") });
  await autoload();
  expect([store.credentialNames("openstack"), store.credential("openstack").name]).toEqual([
    ["ann", "ann-blog"],
    "ann",
  ]);
  env.OS_AUTH_URL = "https://other.invalid";
  await autoload();
  expect(Object.keys(store.clouds())).toEqual(["openstack", "openstack-2"]);
});

test("clouds.yaml is merged with secure.yaml and a profile, and each entry that is of no use is explained", async () => {
  const { autoload, store } = await host(
    {},
    {
      "here/clouds.yaml": "clouds:\n  lab: {type: lxd}\n",
      "os/ca.pem": cert,
      "os/clouds.yaml": `${horizon}    cacert: ca.pem
    interface: internalURL
    regions: [east, {name: west}]
  ci:
    profile: vendor
    region_name: north
    auth: {application_credential_id: abcdef1234, application_credential_secret: s3}
  sso: {auth_type: v3oidcpassword, auth: {auth_url: "${url}"}}
  lax: {verify: false, auth: {auth_url: "${url}"}}
  shy: {auth: {auth_url: "${url}", username: bob, project_id: p}}
  far: {profile: unknown}\n`,
      "os/secure.yaml": "clouds:\n  prod:\n    auth: {password: 0123}\n",
      "os/clouds-public.yaml": 'public-clouds:\n  vendor:\n    auth: {auth_url: "https://{region_name}.invalid"}\n',
    },
  );
  const { code, stderr } = await autoload();
  expect(code).toBe(0);
  expect(Object.keys(store.clouds())).toEqual(["prod", "ci"]);
  expect(store.clouds()).toMatchObject({
    prod: { regions: [{ name: "east" }, { name: "west" }], config: { "endpoint-type": "internal" } },
    ci: { endpoint: "https://north.invalid" },
  });
  expect(store.clouds().prod.caCertificates.map((pem) => pem.trim())).toEqual([cert.trim()]);
  expect(store.credential("prod").value.password).toBe("0123");
  expect(store.credential("ci").value).toMatchObject({ "application-credential-secret": "s3" });
  for (const reason of [
    /Juju's format/,
    /"sso".*v3oidc/,
    /"lax".*certificates/,
    /"shy".*no password/,
    /"far".*profile/,
  ]) {
    expect(stderr).toMatch(reason);
  }
});

test("OS_PASSWORD goes only to the entry that OS_CLOUD chooses", async () => {
  const env = { OS_PASSWORD: "hunter2" };
  const { autoload, store } = await host(env, {
    "os/clouds.yaml": `${horizon}  other: {auth: {auth_url: "${url}"}}\n`,
  });
  expect((await autoload()).code).toBe(1);
  expect(store.clouds()).toEqual({});
  env.OS_CLOUD = "prod";
  expect((await autoload()).code).toBe(0);
  expect([Object.keys(store.clouds()), store.credential("prod").value.password]).toEqual([["prod"], "hunter2"]);
});

test("Juju's clouds come with their credentials and defaults, and its files stay as they are", async () => {
  const files = {
    "juju/clouds.yaml": `clouds:
  corp: {type: openstack, auth-types: [access-key, userpass], endpoint: "${url}", regions: {east: {}, west: {}}}
  metal: {type: vsphere, endpoint: x}\n`,
    "juju/credentials.yaml": JSON.stringify({
      credentials: {
        corp: {
          "default-credential": "ops",
          "default-region": "west",
          old: { "auth-type": "access-key" },
          dev: ann,
          ops: ann,
        },
        aws: { me: { "auth-type": "access-key", "secret-key": "hunter2" } },
      },
    }),
  };
  const { autoload, store, folder } = await host({}, files);
  expect((await autoload(" lxd")).code).toBe(1);
  const { code, stderr } = await autoload();
  expect([code, stderr.match(/^Skipped Juju's \w+ "\w+"/gm)?.length, stderr.includes("hunter2")]).toEqual([
    0,
    3,
    false,
  ]);
  expect(store.credentials()).toEqual({
    corp: { defaultCredential: "ops", defaultRegion: "west", named: { dev: ann, ops: ann } },
  });
  const after = readdirSync(join(folder, "juju")).map((name) => readFileSync(join(folder, "juju", name), "utf8"));
  expect(after).toEqual(Object.values(files));
});

test("a default region that the cloud lacks is warned of, and an accent is left out of a name", async () => {
  const { autoload, store } = await host(
    { ...openrc, OS_USERNAME: "Zoë", OS_REGION_NAME: "" },
    {
      "juju/clouds.yaml": `clouds: {corp: {type: openstack, endpoint: "${url}"}}`,
      "juju/credentials.yaml": "credentials: {corp: {default-region: East}}",
    },
  );
  expect((await autoload()).stderr).toContain('default-region "East" is ignored');
  expect(store.credentialNames("corp")).toEqual(["Zoe"]);
});

test("a clouds.yaml in Juju's format, with regions, does not hide the variables", async () => {
  const { autoload, store } = await host(openrc, {
    "here/clouds.yaml": "clouds:\n  lab: {type: lxd, auth-types: [certificate], regions: {default: {}}}\n",
  });
  expect(await autoload()).toMatchObject({ code: 0, stderr: expect.stringContaining("Juju's format") });
  expect(Object.keys(store.clouds())).toEqual(["openstack"]);
});

test("a search for another type names only the place that it read", async () => {
  const { autoload, folder } = await host(openrc);
  const { code, stderr } = await autoload(" maas");
  expect([code, stderr.includes(join(folder, "juju")), /OS_|openrc/.test(stderr)]).toEqual([1, true, false]);
});

test("add-credential asks nothing for a cloud that takes none", async () => {
  const { grigri } = await host({});
  await grigri("add-cloud box --file -", "clouds: {box: {type: manual, endpoint: ann@box.invalid}}");
  for (const cloud of ["local", "box"])
    expect((await grigri(`add-credential ${cloud}`)).stderr).toContain("takes no credential");
});

test("a malformed file is named with its line, and nothing is added", async () => {
  const { autoload, store } = await host(openrc, {
    "os/clouds.yaml": "clouds:\n  prod:\n    auth: password:hunter2\n",
  });
  const { code, stderr } = await autoload();
  expect([code, stderr.includes("clouds.yaml:3"), stderr.includes("hunter2"), store.clouds()]).toEqual([
    1,
    true,
    false,
    {},
  ]);
});

test("with --controller alone, only the controller gets them", async () => {
  const clouds = [];
  const putCloud = (cloud) => clouds.push({ ...cloud, credentials: [] }) && { result: { changes: [], warnings: [] } };
  const { autoload, sent, store } = await host(openrc, {}, { clouds, "put-cloud": putCloud });
  expect((await autoload(" --controller dev")).code).toBe(0);
  expect(sent("put-credential")).toMatchObject([{ cloud: "openstack", name: "ann", value: ann }]);
  expect(store.clouds()).toEqual({});
});

test("on a terminal it asks first, and for a missing password, which is not shown", async () => {
  const env = { ...openrc, OS_AUTH_URL: "https://other.invalid" };
  const { store } = await host(env, { "os/clouds.yaml": horizon });
  expect(await converse("autoload-credentials", ["", "hunter2 ", "no"])).not.toContain("hunter2");
  expect([Object.keys(store.clouds()), store.credential("prod").value.password]).toEqual([["prod"], "hunter2 "]);
});

test("add-cloud and add-credential ask for an OpenStack's details", async () => {
  const { store, folder } = await host({}, { "ca.pem": cert });
  await converse("add-cloud corp", ["opnstack", "openstack", url, "east, west", join(folder, "ca.pem")]);
  expect(store.clouds().corp).toMatchObject({ type: "openstack", regions: [{ name: "east" }, { name: "west" }] });
  expect(await converse("add-credential corp", ["", "", "ann", " hunter2", "", "shop", ""])).not.toContain("hunter2");
  await converse("add-credential corp", ["ci", "application-credential", "id", "secret"]);
  expect(store.credential("corp", "default").value).toEqual({ ...ann, "project-domain-name": "Default" });
  expect(store.credential("corp", "ci").value).toMatchObject({ "application-credential-secret": "secret" });
});

test("add-cloud and add-credential ask for a MAAS's details, and autoload-credentials finds Juju's", async () => {
  const { store, folder, autoload } = await host(
    {},
    {
      "ca.pem": cert,
      "juju/clouds.yaml": "clouds:\n  old: {type: maas, auth-types: [oauth1], endpoint: 'http://old.invalid/MAAS'}\n",
      "juju/credentials.yaml": "credentials:\n  old:\n    ann: {auth-type: oauth1, maas-oauth: 'a:b:c'}\n",
    },
  );
  await converse("add-cloud rack", ["maas", "https://maas.invalid:5443/MAAS/r/", join(folder, "ca.pem")]);
  expect(await converse("add-credential rack", ["", " a:b:hunter2"])).not.toContain("hunter2");
  expect(store.clouds().rack).toMatchObject({ type: "maas", caCertificates: [expect.any(String)] });
  expect(store.credential("rack").value).toEqual({ "auth-type": "oauth1", "maas-oauth": "a:b:hunter2" });
  expect((await autoload(" maas")).code).toBe(0);
  expect(store.credential("old").value["maas-oauth"]).toBe("a:b:c");

  await converse("add-cloud box", ["manual", "ann@box.invalid"]);
  expect(store.clouds().box).toMatchObject({ type: "manual", endpoint: "ann@box.invalid" });
});
