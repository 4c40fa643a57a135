import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { eventLines } from "../client/stand-in.fixture.ts";
import { cli, shop } from "./run.fixture.ts";

const removal = (event) => eventLines({ done: false, notes: [], abandoned: [], unmet: [], total: 0, ...event });
const notFound = () => ({ error: { code: "not-found", message: "not found" } });

test("a stuck teardown fails with each leftover, and the model stays known", async () => {
  const unmet = [{ subject: "instance box-0", reason: "it is protected", next: "unprotect it" }];
  const { grigri, files } = await cli({ "show-model": shop, "watch-removal": removal({ stuck: true, unmet }) });
  const { code, stderr } = await grigri("destroy-model shop --no-prompt");
  expect(code).toBe(1);
  expect(stderr).toMatch(/instance box-0: it is protected\n +unprotect it\nhint: .*same command resumes/);
  expect(files.models("dev").get("admin/shop")).toBe("u");
});

test("what was abandoned is printed, and saved", async () => {
  const abandoned = ["instance box-0", "profile p"];
  const { grigri, sent } = await cli({ "show-model": shop, "watch-removal": removal({ done: true, abandoned }) });
  const { stderr } = await grigri("destroy-model shop --no-prompt --abandon --quiet");
  expect(sent("destroy-model")).toMatchObject([{ abandon: true }]);
  expect(stderr).toContain("  instance box-0\n  profile p\n");
  expect(readFileSync(/saved in (.*)/.exec(stderr)[1], "utf8")).toBe("instance box-0\nprofile p\n");
});

test("a model that has gone meanwhile still gives its report, once", async () => {
  const { grigri, sent } = await cli({
    "show-model": notFound,
    "watch-removal": removal({ done: true, notes: ["skipped stop"] }),
  });
  expect(await grigri("destroy-model shop")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("skipped stop"),
  });
  expect([sent("watch-removal"), sent("destroy-model")]).toEqual([[{ model: "u" }], []]);
  expect((await grigri("destroy-model shop")).code).toBe(1);
});

test("a dry run lists the controller's instance last, and only reads", async () => {
  const own = {
    ...shop,
    name: "controller",
    isController: true,
    applications: [],
    machines: [{ id: "0", instance: "c" }],
  };
  const { grigri, received } = await cli({ models: [own, shop] });
  for (const command of ["destroy-controller dev --destroy-all-models", "kill-controller dev"]) {
    const { stdout } = await grigri(`${command} --dry-run`);
    expect(stdout).toMatch(/application web.*box-0.*model shop\n.*machine 0 \(c\).*controller dev\n$/s);
  }
  expect(received.map(({ name }) => name)).toEqual(["models", "models"]);
});

test.each(["harvest box-1", "replace-machine 0"])("%s goes ahead only on a yes", async (line) => {
  const { grigri, sent } = await cli({ "show-model": shop });
  const [name] = line.split(" ");
  for (const answer of ["", "\n", "no\n"]) expect((await grigri(line, answer)).code).toBe(1);
  expect(sent(name)).toEqual([]);
  expect((await grigri(line, "y\n")).code).toBe(0);
  expect(sent(name)).toHaveLength(1);
});

test("why indents each chain down to its cause and its fix", async () => {
  const chain = [
    { subject: "unit web/0", reason: "needs its machine", next: "wait" },
    { subject: "machine 0", reason: "was stopped\x1b[2J", next: "start it" },
  ];
  const { grigri } = await cli({ why: { subject: "unit web/0", summary: "1 cause", chains: [chain] } });
  expect((await grigri("why web/0")).stdout).toBe(
    "unit web/0: 1 cause\n\nunit web/0: needs its machine\n  machine 0: was stopped\n    next: start it\n",
  );
});

test.each([
  ["copy", 0],
  ["unknown", 1],
])("doctor, with a finding of kind %s, exits with %i", async (kind, code) => {
  const doctor = { clouds: ["lab"], checks: [], findings: [{ kind, subject: "instance x", reason: "odd" }] };
  const { grigri } = await cli({ doctor: () => ({ result: { ...doctor, now: Date.now() } }) });
  expect(await grigri("doctor --format json")).toMatchObject({ code, stdout: `${JSON.stringify(doctor)}\n` });
});
