/** Replays what a real MAAS 3.4.10 answered. GRIGRI_CORPUS names a folder with maas/recorded-maas-3.4.10.json. */
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { machineRecord, rackRecord } from "../../src/clouds/maas/shapes.ts";
import { MaasSimulator } from "./simulator.ts";

const corpus = process.env.GRIGRI_CORPUS ?? "";
if (!corpus) console.warn("Skipped the check of the MAAS simulator against a real MAAS: set GRIGRI_CORPUS.");
const exchanges = corpus ? JSON.parse(readFileSync(join(corpus, "maas/recorded-maas-3.4.10.json"), "utf8")) : [];

/** Fields whose values were random or counted from another start. Only their types must agree. */
const arbitrary = new Set(
  "id mac_address resource_uri tags storage created current_installation_result_id next_uri prev_uri".split(" "),
);
/** Subtrees that MAAS's test factory made up, or that are keyed by ids of its database. */
const madeUp = /\.(boot_disk|blockdevice_set|physicalblockdevice_set)\b|\.constraints_by_type\.\w+\.\w+/;

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** The simulator may leave out a field. Each that it gives must be one that MAAS gave, with the same value. */
function differences(ours, real, path = "body", loose = false) {
  const differ = [`${path}: ${JSON.stringify(ours)}, where MAAS has ${JSON.stringify(real)}`];
  if (typeOf(ours) !== typeOf(real)) return differ;
  if (ours === null || typeof ours !== "object") return loose || ours === real ? [] : differ;
  if (Array.isArray(ours) && !loose && ours.length !== real.length) return differ;
  return Object.entries(ours).flatMap(([key, value]) => {
    const inner = `${path}.${key}`;
    return differences(value, real[key], inner, loose || arbitrary.has(key) || madeUp.test(inner));
  });
}

describe.runIf(corpus)("the simulator answers as MAAS 3.4.10 did", () => {
  let maas: MaasSimulator;
  const recorded = (name) => exchanges.find((exchange) => exchange.case === name);

  // The site as it was when recorded. Its made-up ids and names are read from the recording.
  beforeAll(async () => {
    const machines = exchanges.flatMap(({ body }) => body).filter((body) => body?.node_type_name === "Machine");
    const unseen = {
      node3: recorded("bulk release, one Releasing").request.form.machines[1],
      node4: recorded("bulk release").request.form.machines[1],
    };
    const idOf = (name) => machines.find(({ hostname }) => hostname === name)?.system_id ?? unseen[name];
    maas = await MaasSimulator.start({
      version: "None",
      stepMs: Infinity,
      subnets: recorded("subnets/").body.map(({ name, cidr, space, dns_servers }) => ({
        ...{ name, cidr, nameservers: dns_servers, dhcp: false, space: space === "undefined" ? null : space },
      })),
      nodes: Array.from({ length: 8 }, (_, i) => ({
        ...{ id: i + 2, systemId: idOf(`node${i}`), cores: i + 2, memory: 4096, subnets: ["pxe"] },
        powerType: i === 5 ? "intel-rsd" : "manual",
      })),
    });
    const { site } = maas;
    const [{ system_id, hostname, service_set }] = recorded("racks, admin").body;
    const services = Object.fromEntries(service_set.map(({ name, status }) => [name, status]));
    site.racks[0] = { systemId: system_id, hostname, services, subnets: site.subnets.slice(1) };
    site.images = site.images.filter(({ series }) => series === "jammy");
    maas.node("node6").nics[0].links = [];
  });
  afterAll(() => maas.close());

  /** What was done to the real database between two calls. */
  const before = {
    "read after timeout": () => maas.timeOut("node0"),
    "bulk release, one Releasing": () => {
      Object.assign(maas.node("node2"), { status: "Allocated", owner: "user1" });
      Object.assign(maas.node("node3"), { status: "Releasing", owner: "user1" });
    },
    "release while erasing": () => Object.assign(maas.node("node3"), { status: "Disk erasing" }),
  };

  /** The recording has no request headers, so the bad ones are known by their cases' names. */
  function authorization(name, user) {
    const [consumer_key, token, secret] = maas.key(user).split(":");
    const now = Math.floor(Date.now() / 1000);
    const fields = {
      ...{ version: "1.0", signature_method: "PLAINTEXT", consumer_key, token, signature: `&${secret}` },
      ...{ nonce: name.startsWith("nonce") ? "n1" : randomUUID(), timestamp: now },
      ...{
        "version ignores bad key": { token: "x" },
        "wrong consumer": { consumer_key: "x" },
        "wrong token": { token: "x" },
        "wrong secret": { signature: "&x" },
        "clock behind": { timestamp: now - 400 },
        "clock ahead": { timestamp: now + 400 },
      }[name],
    };
    const pairs = Object.entries(fields).map(([key, value]) => `oauth_${key}="${encodeURIComponent(value)}"`);
    return `OAuth ${pairs.join(", ")}`;
  }

  async function replay(name, { method, path, user, form }) {
    const isJson = typeof form === "string";
    const fields = Object.entries(isJson ? {} : (form ?? {})).flatMap(([key, all]) =>
      [all].flat().map((one) => [key, one]),
    );
    const response = await fetch(new URL(path, maas.url), {
      method,
      headers: {
        ...(user && { Authorization: authorization(name, user) }),
        ...(isJson && { "Content-Type": "application/json" }),
      },
      body: method === "GET" ? undefined : isJson ? form : new URLSearchParams(fields),
    });
    const text = await response.text();
    return { response, body: response.headers.get("Content-Type").includes("json") ? JSON.parse(text) : text };
  }

  /** Where the two differ, and why. */
  const known = {
    release: {
      why: "this one reply of MAAS's shows no file system, though the next, of the same Ready node, does",
      at: /^body\.\w+(\.0)?\.partitions\.0\.filesystem:/,
    },
    "racks, admin": {
      why: "the recorded rack was made up, with a random interface and no address",
      at: /^body\.0\.(ip_addresses|interface_set\.0\.(name|links\.0\.(mode|ip_address))):/,
    },
  };

  test("the recording is whole", () => expect(exchanges).toHaveLength(83));

  test.each([
    ["Machine", machineRecord],
    ["Rack controller", rackRecord],
  ])("our client can read each recorded %s", (kind, shape) => {
    const records = exchanges.flatMap(({ body }) => body).filter((body) => body?.node_type_name === kind);
    expect(records).not.toEqual([]);
    for (const record of records) expect(shape(record).system_id).toBe(record.system_id);
  });

  test.each(exchanges.map((exchange) => [exchange.case, exchange]))("%s", async (name, real) => {
    before[name]?.();
    const { response, body } = await replay(name, real.request);
    expect(response.status, JSON.stringify(body)).toBe(real.status);
    for (const [header, value] of Object.entries(real.headers)) expect(response.headers.get(header)).toBe(value);
    if (typeof real.body === "string") {
      const plain = (text) => text.replace(maas.key("user1").split(":")[2], "<SECRET>").replace(/\d{10}/g, "TIME");
      expect(plain(body)).toBe(plain(real.body));
    } else if (real.status !== 200) {
      expect(body).toEqual(real.body);
    } else {
      const found = differences(body, real.body);
      expect(found.filter((line) => !known[name]?.at.test(line))).toEqual([]);
      if (known[name]) expect(found, known[name].why).not.toEqual([]);
    }
  });
});
