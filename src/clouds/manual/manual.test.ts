import { expect, test } from "vitest";
import { parseDestination } from "../../host/ssh-destination.ts";
import { checksOfHost } from "./checks.ts";
import { definitionOfHost, manualType } from "./index.ts";
import { readSurvey } from "./survey.ts";

// test/labs/metal-manual* run the rest against a real sshd.
test.each([
  ["db", { host: "db" }],
  ["ssh:ubuntu@10.0.0.5", { user: "ubuntu", host: "10.0.0.5" }],
  ["ssh://ann@corp.example@db.example:2222", { user: "ann@corp.example", host: "db.example", port: "2222" }],
  ["root@2001:db8::22", { user: "root", host: "2001:db8::22" }],
  ["[2001:db8::1]:22", { host: "2001:db8::1", port: "22" }],
])("%s is a destination", (text, parts) => {
  expect(parseDestination(text)).toEqual(parts);
});

test.each(["", "ssh:", "-v", "a b", "$HOME@db", "db;", "db\n", "@db", "db:0", "db:70000", "d".repeat(256)])(
  "%j is no destination",
  (text) => expect(() => parseDestination(text)).toThrow("is not an SSH destination"),
);

test("a definition needs a host, and a password in it is not repeated", () => {
  const check = (endpoint: string) => () => manualType.checkDefinition("rack", definitionOfHost(endpoint));
  expect(check("")).toThrow('cloud "rack" has no endpoint');
  expect(check("ann:sesame@db")).toThrow('"ann:...@db" is not');
});

const now = 1_800_000_000;
const sound = { base: "debian@12", machine: "aarch64", time: now, glibc: "glibc 2.36", systemd: "252", free: 2 ** 20 };

test.each([
  [{}, []],
  [{ time: now + 600 }, ["warning clock: the clock of db is 9m58s ahead of this computer's"]],
  [{ time: now - 8 * 86_400 }, [expect.stringMatching(/^failed clock: .* behind/)]],
  [{ free: "" }, ["warning disk: cannot tell the free space in /var/lib on db"]],
  [{ machine: "x86_64" }, ["failed image: db runs debian@12 on amd64, and not debian@12 on arm64"]],
  [{ occupant: "files /var/log/juju" }, [expect.stringMatching(/^failed owner: db has files in \/var\/log\/juju/)]],
  [
    { base: "alpine@3.20", glibc: "", systemd: "", free: 10_240 },
    [
      "failed systemd: db does not run systemd",
      "failed image: db runs alpine@3.20, which has no glibc",
      "failed disk: db has 10 MiB free in /var/lib",
    ],
  ],
])("a host with %j", (change, findings) => {
  const output = Object.entries({ ...sound, ...change }).map(([key, value]) => `${key} ${value}\n`);
  const survey = readSurvey(output.join(""), { askedAt: now * 1000, answeredAt: now * 1000 + 2000 });
  const checks = checksOfHost("db", survey, { arch: "arm64" }).filter(({ result }) => result !== "ok");
  expect(checks.map(({ result, name, message }) => `${result} ${name}: ${message}`)).toEqual(findings);
});
