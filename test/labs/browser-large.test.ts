/** What a local cloud cannot give: a firewall, fifty applications, 5,000 rows, and a fail-over. */
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium, openView, sees, visit } from "./browser-rig.ts";
import { fiftyApplications, serveSimulation } from "./browser-site.ts";

let [browser, sim] = [];
beforeAll(async () => {
  [browser, sim] = await Promise.all([launchChromium(), serveSimulation()]);
});
afterAll(() => Promise.all([browser?.close(), sim?.close()]));

async function open(model) {
  const { page, faults } = await sim.unhurried(async () => {
    const visitor = await visit(browser, await model.link());
    await visitor.page.getByRole("button", { name: "Log out" }).waitFor();
    return visitor;
  });
  onTestFinished(async () => {
    await page.context().close();
    expect([...faults, ...sim.bugs]).toEqual([]);
  });
  return page;
}

test("the firewall shows a rule that has gone, why it is not back, and then its repair", async () => {
  const model = await sim.addModel("walled");
  await model.deploy("web");
  await model.ask("expose", { application: "web", cidrs: ["192.0.2.0/24"] });
  await model.settle();
  const page = await open(model);
  await openView(page, "Firewall");
  const rule = page.getByRole("row", { name: "tcp 443 from 192.0.2.0/24" });
  await sees(rule, "present");
  await sees(page, "Nothing has gone missing");

  const { firewall } = sim.site.cloud;
  firewall.overQuota = true;
  firewall.wipe(({ remote }) => remote === "192.0.2.0/24");
  await sees(rule, "missing");
  await sees(page.getByRole("region", { name: "app-web" }), "quota exceeded");
  const repairs = page.getByRole("region", { name: "Repairs" });
  await sees(repairs, "under way");
  firewall.overQuota = false;
  await sees(rule, "present");
  expect(await repairs.textContent()).toMatch(/Outcome(?!under way).*tcp 443 from 192\.0\.2\.0\/24/);
});

test("the page follows a fail-over, past a controller that is standing by", async () => {
  const model = await sim.addModel("moving");
  const page = await open(model);
  await sees(page, "Nothing is deployed yet");
  await sim.failOver();
  await model.deploy("afterwards", { units: 0 });
  await sees(page.locator(".box"), "afterwards");
});

test("fifty applications are legible, none covers another, and one can be picked out", async () => {
  const model = await sim.addModel("fifty");
  const { names, relations } = fiftyApplications();
  await Promise.all(names.map((name) => model.deploy(name, { units: 0 })));
  await Promise.all(relations.map(([a, b]) => model.ask("integrate", { ends: [`${a}:in`, `${b}:out`] })));
  const page = await open(model);
  await page.locator(".box").first().waitFor();
  const boxes = await page.locator(".box").evaluateAll((all) =>
    all.map((box) => {
      const place = box.getBoundingClientRect().toJSON();
      return { ...place, textPx: (Number.parseFloat(getComputedStyle(box).fontSize) * place.width) / box.offsetWidth };
    }),
  );
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  expect(boxes).toHaveLength(50);
  expect(boxes.filter((a) => a.textPx < 11 || a.right > 1360 || boxes.some((b) => overlap(a, b)))).toEqual([]);
  expect(await page.locator(".line").count()).toBe(relations.length);

  await page.locator(".box", { hasText: "vault" }).hover();
  await page.locator(".line.lit").first().waitFor({ state: "attached" });
  expect((await page.locator(".box:not(.dim) strong").allTextContents()).sort()).toEqual([
    "mysql",
    "postgresql",
    "vault",
  ]);
});

test("of 5,000 units and machines only those in sight are drawn, and all can be reached", async () => {
  // The cloud has no more room, so the units are stuck behind their machines.
  Object.assign(sim.site.cloud, { cores: 1, freeMemory: 0 });
  const model = await sim.addModel("crowd");
  await model.deploy("web", { units: 5000 });
  const page = await open(model);
  await page.locator(".cause .chain li + li").first().waitFor();
  const names = page.locator(".rows td:first-child a");
  for (const [view, prefix] of Object.entries({ Machines: "", Units: "web/" })) {
    await openView(page, view);
    await page.getByLabel(`Filter ${view}`).waitFor();
    await sees(page, "5,000 of 5,000");
    await page.locator("th button").first().click();
    await page.getByRole("region", { name: view }).evaluate((frame) => frame.scrollTo(0, frame.scrollHeight));
    await page.getByRole("link", { name: `${prefix}4999`, exact: true }).waitFor();
    expect(await names.count()).toBeLessThan(60);
  }
  await page.getByLabel("Filter units").fill("web/432");
  await sees(page, "11 of 5,000");
  expect((await names.allTextContents()).slice(0, 3)).toEqual(["web/432", "web/4320", "web/4321"]);
});
