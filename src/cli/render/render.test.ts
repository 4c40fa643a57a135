import { expect, test } from "vitest";
import { statusLines, statusSummary } from "./brief-status.ts";
import { logLine } from "./log.ts";
import { statusDocument, statusTable } from "./status.ts";
import { table } from "./table.ts";
import { printable } from "./text.ts";
import { utcZone } from "./time.ts";

const base = { name: "ubuntu", channel: "24.04" };
const unit = (machine, workload, agent, rest = {}) => ({
  machine,
  "workload-status": workload,
  "juju-status": agent,
  ...rest,
});
const status = {
  model: {
    name: "shop",
    controller: "dev",
    cloud: "local",
    region: "localhost",
    version: "3.6.0",
    sla: "unsupported",
    "model-status": { current: "available", since: "31 Dec 2024 22:36:37Z" },
  },
  controller: { timestamp: "22:36:37Z" },
  applications: {
    web: {
      "charm-name": "web",
      "charm-rev": 12,
      exposed: true,
      version: "1.2.3-a-very-long-version",
      "application-status": { current: "blocked", message: "\x1b]0;title\x07needs\n\x1b[31ma store\r" },
      units: {
        "web/10": unit("10", { current: "waiting", message: "waiting for machine" }, { current: "allocating" }),
        "web/2": unit(
          "2",
          { current: "active", message: "serving" },
          { current: "executing", message: "running start hook" },
          {
            leader: true,
            "public-address": "10.0.0.2",
            "open-ports": ["80/tcp", "443/tcp", "icmp"],
            "published-ports": { "80/tcp": "127.0.0.1:8080" },
          },
        ),
      },
    },
  },
  machines: {
    2: {
      "juju-status": { current: "started" },
      "machine-status": { current: "running", message: "Running" },
      "dns-name": "10.0.0.2",
      "instance-id": "juju-2",
      hardware: "cores=2 availability-zone=a",
      base,
    },
  },
};
const relations = [{ provider: "web:peers", requirer: "web:peers", interface: "peers", type: "peer", message: "" }];
const style = { color: false, relations: true, zone: utcZone };

test("the table has Juju's layout", () => {
  expect(`\n${statusTable({ status, relations }, style)}`).toBe(`
Model  Controller  Cloud/Region     Version  SLA          Timestamp
shop   dev         local/localhost  3.6.0    unsupported  22:36:37Z

App  Version          Status   Scale  Charm  Channel  Rev  Exposed  Message
web  1.2.3-a-very...  blocked    1/2  web              12  yes      needs a store

Unit    Workload  Agent       Machine  Public address  Ports            Published               Message
web/2*  active    executing   2        10.0.0.2        80,443/tcp icmp  127.0.0.1:8080->80/tcp  (start) serving
web/10  waiting   allocating  10                                                                waiting for machine

Machine  State    Address   Inst id  Base          AZ  Message
2        started  10.0.0.2  juju-2   ubuntu@24.04  a   Running

Integration provider  Requirer   Interface  Type  Message
web:peers             web:peers  peers      peer
`);
});

test("subordinates are under their principals, and count toward their own application", () => {
  const [active, idle] = [{ current: "active" }, { current: "idle" }];
  const acting = { current: "executing", message: "running action rotate" };
  const log = unit(undefined, active, acting, {
    leader: true,
    "public-address": "10.0.0.2",
    "open-ports": ["514/udp"],
  });
  const application = { "charm-name": "c", "charm-rev": 1, "application-status": active };
  const applications = {
    log: { ...application, "charm-channel": "1/edge" },
    web: {
      ...application,
      exposed: true,
      units: { "web/0": unit("2", active, idle, { subordinates: { "log/4": log } }) },
    },
  };
  const nested = { ...status, applications };
  expect(statusTable({ status: nested, relations }, style)).toContain(`
App  Version  Status  Scale  Charm  Channel  Rev  Exposed  Message
log           active      1  c      1/edge     1  no
web           active      1  c                 1  yes

Unit      Workload  Agent      Machine  Public address  Ports    Message
web/0     active    idle       2
  log/4*  active    executing           10.0.0.2        514/udp  (rotate)
`);
  expect(`\n${statusLines(nested, false)}${statusSummary(nested, false)}`).toBe(`
- web/0:  (agent:idle, workload:active)
  - log/4: 10.0.0.2 (agent:executing, workload:active) 514/udp
Utilizing ports: 514/udp

# Machines: (1)
  started: 1

# Units: (2)
  active: 2

# Applications: (2)
  log  1/1
  web  1/1  exposed
`);
});

test("colour does not move the columns", () => {
  const colored = statusTable({ status, relations }, { ...style, color: true });
  expect(colored).toContain("\x1b[31mblocked\x1b[0m");
  expect(printable(colored)).toBe(statusTable({ status, relations }, style));
});

test.each([
  { zone: () => 330, since: "01 Jan 2025 04:06:37+05:30", timestamp: "04:06:37+05:30" },
  { zone: () => -210, since: "31 Dec 2024 19:06:37-03:30", timestamp: "19:06:37-03:30" },
  { zone: utcZone, since: "2024-12-31 22:36:37Z", timestamp: "22:36:37Z" },
])("the document shows $since", ({ zone, since, timestamp }) => {
  expect(statusDocument(status, zone)).toMatchObject({
    model: { "model-status": { since } },
    controller: { timestamp },
  });
});

test.each([
  ["a\x1b[2Jb\x1b]8;;http://x\x1b\\c", "abc"],
  ["a\x9b\x07\b\r\x7f\u202e\u200f\u061cb", "ab"],
  ["é 日本 🙂\n[1m]\t[a", "é 日本 🙂\n[1m]\t[a"],
])("%j prints as %j", (text, shown) => {
  expect(printable(text)).toBe(shown);
});

test.each([
  ["日本語", 6],
  ["한글", 4],
  ["ＡＢｱ", 5],
  ["e\u0301", 1],
  ["か\u3099", 2],
  ["🧗", 2],
  ["🇫🇷", 2],
  ["a\u200bб→", 3],
])("%s takes %i cells of a column", (text, cells) => {
  expect(table(["12345678", "x"], [[text, "y"]])).toBe(`12345678  x\n${text}${" ".repeat(10 - cells)}y\n`);
});

test("a log message can neither drive the terminal nor forge an entry, and JSON keeps it exact", () => {
  const entry = {
    time: 1250,
    entity: "unit-a-0",
    level: "INFO",
    module: "m",
    message: "\x1b[2J\x9b\u202e\u2028one\nmachine-0: two",
  };
  const plain = { json: false, color: false, date: true, ms: true, zone: utcZone };
  expect(logLine(entry, plain)).toBe("unit-a-0: 1970-01-01 00:00:01.250 INFO m one\n  machine-0: two\n");
  const json = logLine(entry, { ...plain, json: true });
  expect(json).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(json).message).toBe(entry.message);
});
