/** The targets that read what another program says: the clouds, Charmhub and a hook tool. */
import { once } from "node:events";
import { rmSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { setImmediate as turn } from "node:timers/promises";
import { jujuExec } from "../../src/agent/juju-exec.ts";
import { frame } from "../../src/agent/system/frames.ts";
import { converse } from "../../src/agent/system/tool-server.ts";
import { describeError } from "../../src/base/errors.ts";
import { describe, search } from "../../src/client/charmhub/browse.ts";
import { fetchRelease } from "../../src/client/charmhub/fetch.ts";
import { LxdCloud } from "../../src/clouds/lxd/lxd-cloud.ts";
import { MaasCloud } from "../../src/clouds/maas/maas-cloud.ts";
import { OpenStackCloud } from "../../src/clouds/openstack/openstack-cloud.ts";
import { resolveRelease } from "../../src/host/charmhub/resolve.ts";
import * as storeApi from "../charmhub/api.ts";
import { Catalogue } from "../charmhub/catalogue.ts";
import { MaasSimulator } from "../maas/simulator.ts";
import * as samples from "./cloud-samples.ts";
import { pick, spoilBytes, spoilText } from "./mutate.ts";
import { replay } from "./replay.ts";
import { signOfBug, type Target } from "./round.ts";

const { mark, volumeMark, groupMark } = samples;
const spec = { mark, base: "debian@12", constraints: {}, seed: "{}", script: ":" };
const json = (status: number, value: unknown, headers = {}) => ({ status, headers, body: JSON.stringify(value) });

const lxd: Target = (round) =>
  replay(round, (_, ask) => {
    const exchange = async (call) => {
      const { status, body } = await ask(call);
      return { status, headers: {}, body: Buffer.from(body) };
    };
    const place = { name: "c", type: "lxd", settings: { endpoint: "/nowhere" }, credential: null };
    const cloud = () => new LxdCloud(place, undefined, { name: "LXD", exchange });
    const [ref, volume] = [
      { mark, id: "u" },
      { mark: volumeMark, id: `p/${volumeMark.name}` },
    ];
    return {
      sound({ method, path }) {
        const metadata = samples.lxd[path.replace(/\?.*/, "")];
        if (method !== "GET") return json(202, { type: "async", metadata: { id: "op" } });
        return metadata ? json(200, { type: "sync", metadata }) : json(404, { type: "error", error: "not found" });
      },
      errands: {
        list: () => cloud().list("c"),
        "list volumes": () => cloud().volumes.list("c"),
        describe: () => cloud().describe(),
        checks: () => cloud().checks(spec),
        create: () => cloud().create(spec),
        settle: () => cloud().hosting.settle(ref, 1),
        exec: () => cloud().hosting.exec(ref, ["true"]),
        evidence: () => cloud().evidence(ref),
        attach: () => cloud().volumes.attach(volume, ref, { location: "/srv", readOnly: false }),
        "remove a volume": () => cloud().volumes.remove(volume),
        remove: () => cloud().remove(ref),
      },
    };
  });

const openStack: Target = (round) =>
  replay(round, (origin) => {
    const credential = { "auth-type": "userpass", username: "ann", password: "secret", "tenant-name": "shop" };
    const cloud = () =>
      new OpenStackCloud({ name: "c", type: "openstack", settings: { endpoint: origin }, credential });
    const [ref, replies] = [{ mark, id: "s" }, samples.openStack(origin)];
    return {
      sound({ method, path }) {
        const { pathname, searchParams } = new URL(path, origin);
        if (method === "DELETE") return json(200, delete replies[pathname]);
        const keys = [`${method} ${pathname}`, `${pathname} after ${searchParams.get("marker")}`, pathname];
        const reply = keys.map((key) => replies[key]).find(Boolean);
        return reply ? json(200, reply, { "x-subject-token": "t" }) : json(404, { itemNotFound: { message: "none" } });
      },
      errands: {
        list: () => cloud().list("c"),
        "list volumes": () => cloud().volumes.list("c"),
        "list groups": () => cloud().firewall.groups("c"),
        "list ports": () => cloud().firewall.ports("c"),
        describe: () => cloud().describe(),
        checks: () => cloud().checks(spec),
        create: () => cloud().create(spec),
        "boot log": () => cloud().bootLog(ref),
        evidence: () => cloud().evidence(ref),
        "change a port": () => cloud().firewall.changePort({ id: "t", mark }, { add: ["g"], remove: [] }),
        "remove a group": () => cloud().firewall.removeGroup({ id: "g", mark: groupMark }),
        "remove a volume": () => cloud().volumes.remove({ id: "v", mark: volumeMark }),
        remove: () => cloud().remove(ref),
      },
    };
  });

const maas: Target = async (round) => {
  const simulator = await MaasSimulator.start({ stepMs: Number.POSITIVE_INFINITY, nodes: [{ systemId: "abcdef" }] });
  await replay(round, (origin) => {
    const credential = { "auth-type": "oauth1", "maas-oauth": simulator.key() };
    const cloud = () =>
      new MaasCloud({ name: "c", type: "maas", settings: { endpoint: `${origin}/MAAS` }, credential });
    const wanted = { ...spec, base: "ubuntu@24.04" };
    const [ref, guest] = [
      { mark, id: "abcdef" },
      { ...mark, machine: "0/lxd/0", name: "guest" },
    ];
    return {
      async sound({ method, path, headers, body }) {
        const [reply] = await once(request(new URL(path, simulator.url), { method, headers }).end(body), "response");
        return { status: reply.statusCode, body: await text(reply) };
      },
      errands: {
        describe: () => cloud().describe(),
        checks: () => cloud().checks(wanted),
        create: () => cloud().create(wanted),
        evidence: () => cloud().evidence(ref),
        register: () => cloud().devices.register(ref, guest, []),
        list: () => cloud().list("c"),
        "list devices": () => cloud().devices.list(ref),
        remove: () => cloud().remove(ref),
      },
    };
  });
  await simulator.close();
};

const charmhub: Target = (round) =>
  replay(round, async (url) => {
    const catalogue = Object.assign(new Catalogue(), { url });
    const files = { "metadata.yaml": "name: web\nresources: {seed: {type: file, filename: a}}\nprovides: {a: b}" };
    await catalogue.publish({ name: "web", files, resources: { seed: "text" } });
    const store = { url, pauseMs: 0, silenceMs: 30_000, cache: join(round.folder, "cache"), cacheBytes: 2 ** 20 };
    const fetch = async (wanted: object) => {
      rmSync(store.cache, { recursive: true, force: true });
      const release = await resolveRelease(store, { name: "web", architecture: "amd64", ...wanted });
      return (await fetchRelease(store, release)).origin;
    };
    return {
      sound({ path, body }) {
        const { pathname, searchParams } = new URL(path, url);
        const blob = catalogue.blobs.get(pathname.replace(/.*\//, ""));
        if (blob) return { status: 200, body: blob.toString("latin1"), encoding: "latin1" };
        if (body) return json(...storeApi.refresh(catalogue, JSON.parse(body)));
        const isSearch = pathname.endsWith("find");
        return json(
          ...(isSearch ? storeApi.find(catalogue, searchParams) : storeApi.info(catalogue, "web", searchParams)),
        );
      },
      errands: {
        "by channel": () => fetch({}),
        "by revision": () => fetch({ revision: 1, channel: "edge" }),
        "by another base": () => fetch({ base: "debian@12", force: true }),
        "list charms": () => search(store, { q: "web" }),
        info: () => describe(store, "web", {}, () => {}),
      },
    };
  });

/** The agent must answer or hang up, and no tool may be left waiting for a client that has gone. */
const toolFrames: Target = async ({ chance, inputs, attempt }) => {
  const calls = ["hook\0read", "hook\0write", "over\0read", "\0juju-exec\0-r\0db:1\0web/0\0true"];
  const machine = { units: ["web/0"], exec: async () => ({ status: "completed", results: { "return-code": 0 } }) };
  for (let left = inputs; left > 0; left--) {
    const spoilt = (sound: string): string => (chance.happens(0.3) ? spoilText(chance, sound) : sound);
    const frames = [frame("c", spoilt(pick(chance, calls))), frame(pick(chance, [..."++-c"]), spoilt("text"))];
    const sound = Buffer.concat([...frames, Buffer.alloc(pick(chance, [0, 0, 5, 200_000]))]);
    const bytes = chance.happens(0.6) ? spoilBytes(chance, sound) : sound;
    const cuts = [chance.between(0, 20), pick(chance, [frames[0].length, chance.between(0, bytes.length)])];
    await attempt(`cut at ${cuts}: ${bytes.toString("base64")}`, async () => {
      let [said, isWaiting] = ["", false];
      const tool = async (name, _, io) => {
        isWaiting = true;
        const stdout = await (name === "write" ? io.writeFile("f", "") : io.readStdin()).catch(describeError);
        isWaiting = false;
        return { code: 0, stdout: `${stdout}`, stderr: "" };
      };
      const write = (chunk, _, done) => {
        said += chunk;
        done();
      };
      const socket = new Duplex({ read() {}, write });
      converse(socket, new Map([["hook", { tool }]]), (call) => jujuExec(call, machine));
      for (const [index, from] of [0, ...cuts.sort((a, b) => a - b)].entries()) {
        socket.push(bytes.subarray(from, cuts[index]));
        await turn();
      }
      socket.destroy();
      await turn();
      if (isWaiting) throw new Error("the tool still waits for a client that has gone");
      if (signOfBug.test(said)) throw new Error(said);
    });
  }
};

export const peers: Readonly<Record<string, Target>> = {
  "lxd-replies": lxd,
  "openstack-replies": openStack,
  "maas-replies": maas,
  "charmhub-replies": charmhub,
  "tool-frames": toolFrames,
};
