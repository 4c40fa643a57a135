import { expect, test } from "vitest";
import { GrigriError } from "../../base/errors.ts";
import { agentCalls } from "../../protocol/agent.ts";
import { limits } from "../../protocol/wire.ts";
import { Secrets } from "../secrets.ts";
import { sampleRun, sampleStorage } from "../testing/samples.ts";
import { RunningAction } from "./actions.ts";
import { HookContext } from "./context.ts";
import { callTool, toolNames } from "./index.ts";

const changed = { kind: "relation-changed", relation: 3, endpoint: "db", remoteApplication: "store" };
const inRelation = { hook: { ...changed, remoteUnit: "store/0" } };

const storage = [
  sampleStorage({ id: "data/10" }),
  sampleStorage({ id: "data/2", location: "/srv/two" }),
  sampleStorage({ id: "database/3", kind: "block", location: "/dev/grigri/database-3" }),
];
const inStorage = { storage, hook: { kind: "storage-attached", storage: "data/2" } };
const cloud = { type: "lxd", credential: { "auth-type": "userpass", attrs: { password: "pw" } } };

function hook({ leader = true, stdin = "", action = undefined, ...run } = {}) {
  const bags = { "web/0": { old: "1" }, web: {}, "store/0": { user: "u", host: "h" }, store: { name: "shop" } };
  const calls = [];
  const logged = [];
  const files = {};
  const refuse = () => Promise.reject(new GrigriError("unauthorized", "the controller's own words"));
  const status = { status: "active", message: "up" };
  const answers = {
    "read-bag": ({ owner }) => bags[owner] ?? refuse(),
    "read-state": () => ({ kept: "1" }),
    "is-leader": () => leader,
    "leader-set": () => (leader ? null : refuse()),
    "status-set": ({ application }) => (application && !leader ? refuse() : null),
    "status-get": ({ application }) => (application && !leader ? refuse() : { ...status, units: { "web/0": status } }),
    "version-set": () => null,
    "action-log": () => null,
    "goal-state": () => ({ units: {}, relations: {} }),
    "credential-get": () => (leader ? cloud : refuse()),
  };
  const controller = {
    async call(name, params) {
      calls.push([name, agentCalls[name].parse(params)]);
      return answers[name](params);
    },
  };
  const context = new HookContext(sampleRun(run), {
    model: "m",
    controller,
    secrets: new Secrets(),
    action,
    log: (...entry) => logged.push(entry),
  });
  const io = {
    readStdin: async () => stdin,
    readFile: async (path) => files[path],
    writeFile: async (path, text) => void Object.assign(files, { [path]: text }),
  };
  /** Runs commands split at "; ", and gives the last one's output, or its exit code and error. */
  const sh = async (script) => {
    let result = null;
    for (const [name, ...args] of script.split("; ").map((line) => line.split(" "))) {
      expect(result?.stderr ?? "").toBe("");
      result = await callTool(context, name, args, io);
    }
    return result.code === 0 ? result.stdout + result.stderr : `${result.code} ${result.stderr.trimEnd()}`;
  };
  return { sh, context, calls, logged, files, bags };
}

test.each([
  ["config-get --format json", '{"debug":false,"port":80,"title":"yes"}\n'],
  ["config-get -a --format=json", '{"debug":false,"port":80,"title":"yes","unset":null}\n'],
  ["config-get", 'debug: false\nport: 80\ntitle: "yes"\n'],
  ["config-get title", "yes\n"],
  ["config-get title --format=yaml", '"yes"\n'],
  ["config-get debug", "False\n"],
  ["config-get unset", ""],
  ["config-get constructor --format=json", "null\n"],
  ["relation-ids db", "db:3\n"],
  ["relation-ids site --format=json", "[]\n"],
  ["relation-list", "store/0\nstore/1\n", inRelation],
  ["relation-list -r db:4 --app", "old\n"],
  ["relation-get --format=json", '{"host":"h","user":"u"}\n', inRelation],
  ["relation-get --app name", "shop\n", inRelation],
  ["relation-get name", "shop\n", { hook: changed }],
  ["relation-get -r3 --app name store/1", "shop\n"],
  ["relation-get --relation=3 missing store/0 --format=json", "null\n"],
  ["relation-set -r 3 a=b=c old=; relation-get -r 3 - web/0", "a: b=c\n"],
  ["relation-set -r 3 --app a=1 --format=xml; relation-get -r 3 --app a web", "1\n"],
  ["relation-model-get -r 3 --format=json", '{"uuid":"m"}\n'],
  ["is-leader", "True\n"],
  ["is-leader --format=json", "false\n", { leader: false }],
  ["leader-set token= a=1; leader-get --format=json -", '{"a":"1"}\n'],
  ["status-get", "active\n"],
  ["status-get --format=json", '{"status":"active"}\n'],
  [
    "status-get --include-data --application=False --format=json",
    '{"message":"up","status":"active","status-data":{}}\n',
  ],
  ["goal-state --format=json", '{"units":{},"relations":{}}\n'],
  ["state-set a=1; state-delete kept; state-get --format=json", '{"a":"1"}\n'],
  ["state-get missing", ""],
  ["unit-get public-address", "10.0.0.5\n"],
  ["network-get db --primary-address", "10.0.0.5\n"],
  ["network-get db -r 3 --egress-subnets", "10.0.0.5/32\n"],
  ["network-get db --bind-address --ingress-address", "bind-address: 10.0.0.5\ningress-address: 10.0.0.5\n"],
  ["open-port 443/TCP; open-port 80; open-port 80; open-port ICMP; opened-ports", "icmp\n80/tcp\n443/tcp\n"],
  ["open-port 1-9/udp; close-port 1-9/udp; close-port 5000; opened-ports --format=json", "[]\n"],
  ["open-port 80 --endpoints site; open-port 80 --endpoints db; opened-ports --endpoints", "80/tcp (db,site)\n"],
  ["open-port 80; open-port 80 --endpoints db; opened-ports --endpoints", "80/tcp (*)\n"],
  ["open-port 80; close-port 80 --endpoints db; opened-ports --endpoints", "80/tcp (admin,site)\n"],
  ["storage-list data --format=json", "[]\n"],
  ["storage-list", "data/2\ndata/10\ndatabase/3\n", { storage }],
  ["storage-list data --format=json", '["data/2","data/10"]\n', { storage }],
  ["storage-get --format=json", '{"kind":"filesystem","location":"/srv/two"}\n', inStorage],
  ["storage-get location", "/srv/two\n", inStorage],
  ["storage-get -s database/3 kind --format=json", '"block"\n', inStorage],
  ["credential-get --format=json", `${JSON.stringify(cloud)}\n`],
  ["unit-get public-address", "10.0.0.5\n"],
  ["unit-get public-address", "192.0.2.9\n", { publicAddress: "192.0.2.9" }],
  ["unit-get private-address", "10.0.0.5\n", { publicAddress: "192.0.2.9" }],
])("%s prints %j", async (script, output, options = {}) => {
  expect(await hook(options).sh(script)).toBe(output);
});

test.each([
  ["config-get --nope", 2, "option provided but not defined: --nope"],
  ["config-get --format", 2, "option needs an argument: --format"],
  ["config-get --format=xml", 2, 'invalid value "xml" for option --format: unknown format "xml"'],
  ["config-get a b", 2, 'unrecognized args: ["b"]'],
  ["config-get --all=maybe", 2, 'invalid value "maybe" for option --all: expected true or false'],
  ["relation-list -r 39", 2, 'invalid value "39" for option -r: relation not found'],
  ["relation-get", 2, "no relation id specified"],
  ["relation-get -r 3", 2, "no unit or application specified"],
  ["relation-get -r 3 - store", 2, 'expected unit name, got application name "store"'],
  ["relation-get -r 3 - web/1", 1, "permission denied"],
  ["relation-set -r 3 novalue", 2, 'expected "key=value", got "novalue"'],
  ["relation-set -r 3 --app a=1", 1, "cannot write relation settings"],
  ["state-set __proto__=1", 2, '"__proto__" cannot be used as a key'],
  ["leader-set a=1", 1, "cannot write leadership settings: cannot write settings: not the leader"],
  ["status-set --application active", 1, "this unit is not the leader"],
  ["status-get --application", 1, "this unit is not the leader"],
  ["status-set error", 2, 'invalid status "error", expected one of [maintenance blocked waiting active]'],
  ["state-get --strict x", 1, '"x" not found'],
  ["network-get x", 1, 'no network config found for binding "x"'],
  ["network-get db --primary-address --bind-address", 2, "--primary-address must be the only flag specified"],
  ["open-port 70000", 2, "port range bounds must be between 1 and 65535, got 70000-70000"],
  ["open-port 80/sctp", 2, 'invalid protocol "sctp", expected "tcp", "udp", or "icmp"'],
  ["open-port 80 --endpoints x", 1, 'endpoint "x" not found'],
  [
    "open-port 5005",
    1,
    'cannot open 5005/tcp (unit "web/0"): port range conflicts with 5000-5010/tcp (unit "store/0")',
  ],
  [
    "open-port 1-9; close-port 5",
    1,
    'cannot close 5/tcp (unit "web/0"): port range conflicts with 1-9/tcp (unit "web/0")',
  ],
  ["storage-get", 2, "no storage instance specified"],
  ["storage-get -s data/7", 2, 'invalid value "data/7" for option -s: storage not found'],
  ["storage-add", 2, "storage add requires a storage directive"],
  ["storage-add logs data=1,10G", 2, 'only count can be specified for "data"'],
  ["storage-add data=0", 2, 'count must be greater than zero for "data"'],
  ["storage-add data=1000 data=25", 2, 'cannot add more than 1024 instances of "data" in one hook'],
  ["credential-get", 1, "cannot access cloud credentials: permission denied"],
  ["action-get --format=json", 1, "not running an action"],
  ["add-metric a=1", 1, "metrics not allowed in this context"],
])("on a follower, %s exits %i: %s", async (script, code, message) => {
  const { sh, context } = hook({ leader: false });
  expect(await sh(script)).toBe(`${code} ERROR ${message}`);
  expect(context.writes()).toMatchObject({ relations: [], state: {} });
});

test.each([
  { name: "JSON", stdin: '{"a": "1", "b": "x"}', patch: { a: "1", b: "argument" } },
  {
    name: "YAML scalars as written",
    stdin: "a: 1.10\nc: no\nd: ~",
    patch: { a: "1.10", b: "argument", c: "no", d: "" },
  },
  { name: "JSON that is not all strings", stdin: '{"a": 1.0, "c": null}', patch: { a: "1.0", b: "argument", c: "" } },
  { name: "nothing", stdin: "", patch: { b: "argument" } },
])("--file reads $name", async ({ stdin, patch }) => {
  const { sh, context } = hook({ stdin });
  expect(await sh("state-set --file - b=argument")).toBe("");
  expect(context.writes().state).toEqual(patch);
});

test.each(["a: [1]", "- a", "a: 'open"])("--file refuses %j with its place", async (stdin) => {
  expect(await hook({ stdin }).sh("state-set --file -")).toMatch(/^1 ERROR standard input:1:\d+: /);
});

test("buffered tools write nothing until the hook's end, and immediate ones at once", async () => {
  const { sh, context, calls } = hook();
  await sh("relation-set -r 3 a=1; relation-set -r 3 --app b=2; state-delete kept; open-port 80");
  await sh("status-set blocked -- -why; application-version-set 1.2; leader-set c=3");
  expect(calls.filter(([name]) => name.endsWith("-set"))).toEqual([
    ["status-set", { run: 1, application: false, status: "blocked", message: "-why" }],
    ["version-set", { run: 1, version: "1.2" }],
    ["leader-set", { run: 1, patch: { c: "3" } }],
  ]);
  expect(context.writes()).toEqual({
    relations: [
      { relation: 3, bag: "unit", patch: { a: "1" } },
      { relation: 3, bag: "application", patch: { b: "2" } },
    ],
    state: { kept: "" },
    ports: [{ protocol: "tcp", from: 80, to: 80, endpoints: [] }],
  });
});

test("a bag stays as it was first read", async () => {
  const { sh, bags } = hook(inRelation);
  await sh("relation-get user");
  bags["store/0"] = { host: "moved" };
  expect(await sh("relation-get host")).toBe("h\n");
});

test("writes made side by side are all kept", async () => {
  const { sh, context } = hook();
  await Promise.all([sh("state-set a=1"), sh("state-set b=2")]);
  expect(context.writes().state).toEqual({ a: "1", b: "2" });
});

test.each(["relation-set -r 3", "state-set", "leader-set"])("%s counts bytes against the limit", async (tool) => {
  const { sh } = hook();
  const half = "é".repeat(limits.bagBytes / 4);
  expect(await sh(`${tool} a=${half}; ${tool} b=${half}`)).toMatch(/^1 ERROR .* over the limit of 4194304$/);
  expect(await sh(`${tool} a= b=${half}`)).toBe("");
});

test("juju-log takes any spelling of a level", async () => {
  const { sh, logged } = hook();
  await sh("juju-log a b; juju-log -l warn c; juju-log --log-level=LOUD d; juju-log --debug -- -e");
  expect(logged.map((entry) => entry.join(" "))).toEqual(["INFO a b", "WARNING c", "INFO d", "DEBUG -e"]);
});

test("network-get has the old keys in YAML only", async () => {
  const { sh } = hook();
  expect(await sh("network-get db --format yaml")).toMatch(/ address: 10.0.0.5\n.*macaddress.*\n.*interfacename: eth0/);
  expect(JSON.parse(await sh("network-get db --format json"))["bind-addresses"]).toEqual([
    {
      "mac-address": "02:00:00:00:00:01",
      "interface-name": "eth0",
      addresses: [{ hostname: "", value: "10.0.0.5", cidr: "10.0.0.0/24" }],
    },
  ]);
});

test("-o writes to a file and prints nothing", async () => {
  const { sh, files } = hook();
  expect(await sh("config-get port -o out")).toBe("");
  expect(files).toEqual({ out: "80\n" });
});

test("every tool has help or says why it cannot work", async () => {
  const { sh } = hook();
  for (const name of toolNames)
    expect(await sh(`${name} --help`)).toMatch(/^Usage: |metrics not allowed|only on Kubernetes/);
  expect(await sh("relation-set --help")).toContain("--file");
});

test("storage-add adds up, and a call that fails adds nothing", async () => {
  const { sh, context } = hook();
  await sh("storage-add data logs=2; storage-add data=3; storage-add logs data=x");
  expect(context.writes().storage).toEqual({ data: 4, logs: 2 });
});

test("storage-get names its hook's storage in its help, and refuses an unknown attribute", async () => {
  const { sh } = hook(inStorage);
  expect(await sh("storage-get --help")).toMatch(/^-s\s+\(=\s+data\/2\)\s*$/m);
  expect(await sh("storage-get size")).toBe('1 ERROR invalid storage attribute "size"');
});

const inAction = () => ({ action: new RunningAction({ name: "x", file: { level: 3, parts: [{ a: 1 }] } }) });

test.each([
  ["action-get --format=json", '{"name":"x","file":{"level":3,"parts":[{"a":1}]}}\n'],
  ["action-get file.level", "3\n"],
  ["action-get file.parts", "- a: 1\n"],
  ["action-get name.constructor --format=json", "null\n"],
  ["action-set a", '2 ERROR argument "a" must be of the form key...=value'],
  ["action-set a.B=1", '2 ERROR key "B" must be lower-case letters and digits, with hyphens only between them'],
  ["action-set stdout=1", '2 ERROR cannot set reserved action key "stdout"'],
  [`action-set a=${"x".repeat(2 ** 19)}; action-set b=${"x".repeat(2 ** 19)}`, "1 ERROR the results would pass 1 MiB"],
  ["juju-reboot", "1 ERROR juju-reboot is not supported when running an action"],
])("in an action, case %#", async (script, expected) => {
  expect(await hook(inAction()).sh(script)).toBe(expected);
});

test("an action's results nest and merge, and its log hides secrets", async () => {
  const { sh, context, calls } = hook(inAction());
  context.secrets.addCredential({ password: "pw" });
  await sh("action-set a=1 c.d=x=y; action-set a.b=pw c.e=; action-fail -- -no; action-log use pw; action-log done");
  expect(context.action).toMatchObject({ results: { a: { b: "pw" }, c: { d: "x=y", e: "" } }, failure: "-no" });
  expect(calls.map(([, { line, message }]) => `${line} ${message}`)).toEqual(["0 use [hidden]", "1 done"]);
});
