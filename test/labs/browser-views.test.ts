/** Every view and every change, on a local controller with real machines. The tests share one model, in order. */
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { Model } from "../e2e/harness/model.ts";
import { describeLocal } from "../e2e/harness/suite.ts";
import { launchChromium, openView, runDashboard, sees, visit } from "./browser-rig.ts";

const hostile = `<img src=x onerror=alert(3)><svg/onload=alert(4)>"'&amp; javascript:alert(5)`;

describeLocal("the dashboard's views", {}, (suite) => {
  let [browser, dashboard, model, page, faults] = [];
  const button = (name) => page.getByRole("button", { name, exact: true });
  const box = (name) => page.locator(".box", { hasText: name });
  const rows = () => page.locator(".rows tbody tr");
  const drawer = () => page.getByRole("dialog");
  const openTab = async (application, name) => {
    await box(application).click();
    await page.getByRole("tab", { name }).click();
  };
  const closeDrawer = async () => {
    await page.keyboard.press("Escape");
    await page.locator("dialog").waitFor({ state: "detached" });
  };
  const setting = async (name) => (await model.run("config", "web", name)).stdout.trim();

  beforeAll(async () => {
    await suite.sandbox.run("add-model", "shop", "--config=automatically-retry-hooks=false");
    model = new Model(suite.sandbox, "shop");
    [browser, dashboard] = await Promise.all([launchChromium(), runDashboard(suite.sandbox)]);
    ({ page, faults } = await visit(browser, dashboard.link));
  });
  afterEach(async () => {
    expect(faults).toEqual([]);
    if (await drawer().count()) await closeDrawer();
    await page.evaluate(() => {
      location.hash = /^#\/[\w-]+/.exec(location.hash)[0];
    });
  });
  afterAll(() => Promise.all([browser?.close(), dashboard?.stop()]));

  test("an empty model says so in each view", async () => {
    await sees(page, "Nothing is deployed yet");
    const empties = { Units: "No units yet", Machines: "No machines yet", Firewall: "This model's cloud has none" };
    for (const [view, text] of Object.entries(empties)) {
      await openView(page, view);
      await sees(page, text);
    }
    expect(await page.title()).toBe("Firewall · shop · grigri");
  });

  test("the graph and the tables follow a deployment", async () => {
    const charm = packageFile("test/labs/charms/shown");
    await model.run("deploy", charm, "web", "--allow-unisolated");
    await model.run("deploy", charm, "store", "--allow-unisolated", "--to", "0", `--config=message=${hostile}`);
    await model.settle("integrate", "web:in", "store:out");
    await sees(page, "2 active");
    await sees(page, "All is as it should be");
    expect(await page.locator(".box.good strong").allTextContents()).toEqual(["web", "store"]);
    expect(await page.locator(".line").allTextContents()).toEqual(["web:in → store:out (pipe)"]);

    const tables = { Applications: ["store", "web"], Units: ["store/0", "web/0"], Machines: ["0"] };
    for (const [view, names] of Object.entries(tables)) {
      await openView(page, view);
      await page.getByLabel(`Filter ${view}`).waitFor();
      expect(await rows().locator("td:first-child a").allTextContents()).toEqual(names);
    }
    await rows().getByRole("link").click();
    await drawer().getByRole("link", { name: "web/0" }).click();
    await drawer().getByRole("heading", { name: "web/0" }).waitFor();
  });

  test("config is refused, saved and reset", async () => {
    await openTab("web", "Config");
    await page.getByLabel("workers").fill("many");
    await button("Save 1 change").click();
    await sees(page.getByRole("alert"), /workers.*many/i);
    await page.getByLabel("workers").fill("5");
    await page.getByLabel("message").fill(hostile);
    await button("Save 2 changes").click();
    await button("Reset workers").waitFor();
    expect([await setting("workers"), await setting("message")]).toEqual(["5", hostile]);
    await button("Reset workers").click();
    await button("Save 1 change").click();
    await button("Save").waitFor();
    expect(await setting("workers")).toBe("2");
  });

  test("an action runs with typed parameters, and its words stay text", async () => {
    await openTab("web", "Actions");
    await sees(drawer(), "<script>alert(2)</script> comes back.");
    await button("Run").click();
    await sees(page.getByRole("alert"), "text");
    await page.getByLabel("text", { exact: true }).fill(hostile);
    await page.getByLabel("times").fill("3");
    await button("Run").click();
    const result = page.getByRole("region", { name: "Result" });
    await sees(result, "completed");
    expect(await result.locator("pre").textContent()).toContain(`${hostile}\nsaid: ${hostile}\ntimes: 3`);
    expect(await page.locator("main img, main script, main svg[onload]").count()).toBe(0);
  });

  test("a charm's words stay text in the tables, the history and the log", async () => {
    for (const view of ["Applications", "Units", "History", "Log"]) {
      await openView(page, view);
      await page.getByRole("heading", { name: view }).waitFor();
      await sees(page, hostile);
      expect(await page.locator("main img, main svg[onload], a[href^=javascript]").count()).toBe(0);
    }
  });

  test("the log is live, is filtered, and can be paused", async () => {
    await openView(page, "Log");
    const log = page.getByRole("log");
    await sees(log, "unit-web-0");
    await page.getByLabel("Application, unit or machine").fill("store");
    await log.getByText("unit-web-0").first().waitFor({ state: "detached" });
    await sees(log, "unit-store-0");
    await button("Pause").click();
    await model.settle("config", "store", "message=Stocked");
    await sees(page, /Follow \(\d+ new\)/);
    expect(await log.textContent()).not.toContain("now Stocked");
    await page.getByRole("button", { name: "Follow" }).click();
    await page.getByLabel("Text").fill("now stocked");
    await sees(log, "now Stocked");
    expect(await log.locator(".entry-line").count()).toBe(1);
    await page.getByLabel("Level").selectOption("ERROR");
    await sees(log, "Waiting for lines");
  });

  test("a failed hook comes first, and is resolved or skipped", async () => {
    const attention = page.getByRole("region", { name: "Needs attention" });
    const cases = [
      { choice: "Resolve", message: "One", ends: "One" },
      { choice: "Skip hook", message: "Two", ends: "One" },
    ];
    for (const { choice, message, ends } of cases) {
      await model.run("config", "store", "fail=true", `message=${message}`);
      await sees(attention, /config-changed hook failed: exit status 7.*out of cheese/s);
      await page.locator(".box.bad").waitFor();
      expect(await page.locator("main > header + *").getAttribute("aria-label")).toBe("Needs attention");
      await attention.getByRole("button", { name: choice }).click();
      await sees(page, "All is as it should be");
      expect((await model.unit("store/0"))["workload-status"]).toMatchObject({ current: "active", message: ends });
    }
  });

  test("it scales up at once, and down after asking, by keyboard alone", async () => {
    const { keyboard } = page;
    const tabTo = async (target) => {
      await target.waitFor();
      for (let i = 0; i < 40 && !(await target.evaluate((each) => each === document.activeElement)); i++)
        await keyboard.press("Tab");
    };
    const scaleTo = async (units) => {
      await tabTo(page.getByLabel("Number of units"));
      await keyboard.type(units);
      await keyboard.press("Enter");
    };
    await keyboard.press("2");
    await page.getByLabel("Filter applications").waitFor();
    await keyboard.press("/");
    await keyboard.type("web");
    await tabTo(rows().getByRole("link", { name: "web" }));
    await keyboard.press("Enter");
    await scaleTo("2");
    await drawer().getByRole("link", { name: "web/1" }).first().waitFor();
    await model.wait();
    await keyboard.press("Tab");
    await scaleTo("1");
    await sees(drawer(), /Will remove.*web\/1/);
    expect(Object.keys(await model.units())).toContain("web/1");
    await tabTo(button("Yes, remove"));
    await keyboard.press("Enter");
    await sees(drawer(), /Removing.*web\/1/);
    await model.wait();
    expect(Object.keys(await model.units())).toEqual(["web/0", "store/0"]);
    await closeDrawer();
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe("web");
  });

  test("the history has those changes under the user's name, and is filtered", async () => {
    await openView(page, "History");
    await page.getByLabel("Source").selectOption("user");
    await sees(page, "admin · add-unit");
    expect(await page.locator(".timeline li:not(.user)").count()).toBe(0);
    await page.getByLabel("Application, unit or machine").fill("absent");
    await sees(page, "No event matches");
  });

  test("a disabled command is refused here too", async () => {
    await model.run("disable-command", "all", "frozen for the audit");
    await box("web").click();
    await button("One more").click();
    await button("Add 1 unit").click();
    await sees(page.getByRole("alert"), "frozen for the audit");
    await model.run("enable-command", "all");
  });

  test("the theme follows the system until it is chosen, and no view overflows a phone", async () => {
    const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 99);
    expect(await isDark()).toBe(false);
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await isDark()).toBe(true);
    await button("Theme: system").click();
    await page.reload();
    await button("Theme: light").waitFor();
    expect(await isDark()).toBe(false);

    await page.setViewportSize({ width: 360, height: 700 });
    for (const view of ["Applications", "Units", "Machines", "History", "Firewall", "Log", "Overview"]) {
      await openView(page, view);
      await page.waitForFunction(
        (title) => document.title.startsWith(title) && !document.querySelector(".loading"),
        view,
      );
      const overflowing = (all) =>
        all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName);
      expect(await page.locator("html, main, nav, .scroller").evaluateAll(overflowing), view).toEqual([]);
    }
    await page.setViewportSize({ width: 1360, height: 860 });
  });

  test("it says when the controller is away, and carries on in the same session", async () => {
    await box("web").click();
    await button("One more").click();
    await suite.sandbox.killController();
    await sees(page.getByRole("alert"), "Disconnected");
    expect(await button("Add 1 unit").isDisabled()).toBe(true);
    await model.settle("config", "web", "message=Back again");
    await sees(drawer(), "Back again");
    expect(await page.getByText("Disconnected").count()).toBe(0);
  });

  test("a teardown shows what holds it up, and then its report", async () => {
    await model.settle("config", "web", "linger=true");
    const destroying = suite.sandbox.run("destroy-model", "shop", "--no-prompt", "--timeout", "100s");
    const teardown = page.getByRole("region", { name: "Teardown" });
    await sees(teardown, "stop hook failed");
    await sees(teardown, "1 left");
    await teardown.getByRole("button", { name: "Skip hook" }).click();
    await destroying;
    await sees(teardown, "The model has been destroyed");
  });
});
