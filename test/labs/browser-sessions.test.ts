/** Who gets in, and what a page of another origin can do. */
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { connect } from "node:tls";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../src/host/installation.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { controllerName, describeLocal } from "../e2e/harness/suite.ts";
import { until } from "../e2e/harness/until.ts";
import { launchChromium, runDashboard, sees, visit } from "./browser-rig.ts";

const gate = "Log in from your terminal";
const password = "bob's secret\n";
const trusting = { ignoreHTTPSErrors: true };

/** In the page: opens a socket as the dashboard does, sends the frame once welcomed, and resolves to the answer. */
function overSocket({ origin, token = localStorage.getItem("grigri-1-session"), frame }) {
  return new Promise((resolve) => {
    const socket = new WebSocket(`${origin.replace("http", "ws")}/dashboard/v1/socket`);
    socket.onopen = () => socket.send(JSON.stringify({ token }));
    socket.onclose = () => resolve("closed");
    socket.onmessage = ({ data }) => {
      const reply = JSON.parse(data);
      if (reply.is === "welcome") socket.send(JSON.stringify({ id: 1, is: "call", ...frame }));
      else if (reply.is !== "beat") resolve(reply.error?.message ?? reply.is);
    };
  });
}

describeLocal("the dashboard's sessions", {}, (suite) => {
  let [browser, admin, bob] = [];
  const run = async (...args) => {
    const dashboard = await runDashboard(...args);
    onTestFinished(dashboard.stop);
    return dashboard;
  };
  const open = async (link, options) => {
    const visitor = await visit(browser, link, options);
    onTestFinished(() => visitor.page.context().close());
    return { ...visitor, origin: new URL(link).origin };
  };
  const enter = async (link, options) => {
    const visitor = await open(link, options);
    await visitor.page.locator(".box").waitFor();
    return visitor;
  };
  const directLink = async (sandbox) => (await sandbox.run("dashboard", "--direct")).stdout.trim();

  beforeAll(async () => {
    [admin, bob, browser] = [suite.sandbox, new Sandbox(), await launchChromium()];
    await admin.run("add-model", "shop", "--config=automatically-retry-hooks=false");
    await admin.run("deploy", packageFile("test/labs/charms/shown"), "web", "--allow-unisolated", "--config=fail=true");
    const string = (await admin.run("add-user", "bob")).stdout.trim().split(" ").at(-1);
    await admin.run("grant", "bob", "read", "shop");
    await bob.attempt(["register", string], password + password);
  });
  afterAll(async () => {
    await browser?.close();
    await admin.run("resolved", "--all");
    await bob.attempt(["unregister", controllerName, "--no-prompt"]);
    await bob.close();
  });

  test("the browser is handed a link that works once, and whose token is in no arguments, log or file", async () => {
    const opener = admin.write("browser", '#!/bin/sh\nprintf %s "$*" >"$0.new" && mv "$0.new" "$0.args"\n');
    chmodSync(opener, 0o755);
    const { link, stop } = await run(admin, [], { BROWSER: opener });
    const token = link.split("login=")[1];
    const given = await until("the browser", () => readFileSync(`${opener}.args`, "utf8"));
    expect(given).not.toContain(token);
    expect(statSync(fileURLToPath(given)).mode & 0o777).toBe(0o600);

    const { page } = await enter(given);
    expect(page.url()).toBe(link.split("?")[0]);
    expect(await page.context().cookies()).toEqual([]);
    await sees((await open(link)).page, "The link has been used");
    // Six tabs would be all that a browser allows, if each held an ordinary connection.
    const tabs = await Promise.all(Array.from({ length: 7 }, () => page.context().newPage()));
    await Promise.all(tabs.map((tab) => tab.goto(link).then(() => tab.locator(".box").waitFor())));

    const session = await page.evaluate(() => localStorage.getItem("grigri-1-session"));
    const files = readdirSync(admin.data, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && /\.(log|db|db-wal|yaml|json)$/.test(entry.name))
      .map((entry) => join(entry.parentPath ?? entry.path, entry.name));
    expect(files.join()).toContain("model.db");
    expect(files.filter((file) => [token, session].some((secret) => readFileSync(file).includes(secret)))).toEqual([]);

    expect(await stop()).toBe(0);
    expect(existsSync(fileURLToPath(given))).toBe(false);
    await sees((await open(`${(await directLink(admin)).split("login=")[0]}login=${session}`, trusting)).page, gate);
  });

  test("a reader is offered no change, and is refused one", async () => {
    const { page, origin } = await enter((await run(bob)).link);
    await sees(page, "read-only");
    await sees(page, "out of cheese");
    expect(await page.getByLabel("Model").locator("option").allTextContents()).toEqual(["admin/shop"]);
    await page.locator(".box").click();
    await sees(page.getByRole("dialog"), "out of cheese");
    await page.getByRole("tab", { name: "Config" }).click();
    await sees(page, "Only a number.");
    expect(await page.getByRole("dialog").locator("button, input, textarea, select").allTextContents()).toEqual([
      "",
      "Summary",
      "Config",
    ]);
    expect(await page.getByRole("button", { name: /Resolve|Skip hook/, includeHidden: true }).count()).toBe(0);

    const ask = (name, params) => page.evaluate(overSocket, { origin, frame: { name, params } });
    expect(await ask("resolved", { model: "shop", all: true })).toContain("needs write access");
    expect(await ask("set-password", { password: "a new secret" })).toContain("the dashboard cannot use");
    expect(await ask("open-dashboard", {})).toContain("the dashboard cannot use");
  });

  test("a page that logs out while it is cut off ends its session once it can, even after a reload", async () => {
    const { page, origin } = await enter(await directLink(admin), trusting);
    const token = await page.evaluate(() => localStorage.getItem("grigri-1-session"));
    let isCutOff = false;
    const lines = [];
    await page.routeWebSocket(/socket$/, (line) =>
      isCutOff ? line.close() : lines.push(line, line.connectToServer()),
    );
    await page.reload();
    await page.locator(".box").waitFor();
    isCutOff = true;
    for (const line of lines) await line.close();
    await sees(page, "Disconnected");
    await page.getByRole("button", { name: "Log out" }).click();
    await sees(page, "the controller has not been told");
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(token.split(".")[0]);

    isCutOff = false;
    await page.reload();
    await until("the logout", () => page.evaluate(() => !localStorage.getItem("grigri-1-logout")));
    expect(await page.evaluate(overSocket, { origin, token })).toContain("the session has ended");
  });

  test("a session ends with Log out, logout, a new password and a disabled user", async () => {
    const endings = [
      (page) => page.getByRole("button", { name: "Log out" }).click(),
      async () => {
        await bob.run("logout");
        await bob.attempt(["login", "-u", "bob", "--no-prompt"], password);
        await bob.run("switch", "admin/shop");
      },
      () => bob.attempt(["change-user-password", "--no-prompt"], "bob's next secret\n"),
      async () => {
        await admin.run("disable-user", "bob");
        await admin.run("enable-user", "bob");
      },
    ];
    for (const end of endings) {
      const { page, origin } = await enter(await directLink(bob), trusting);
      const token = await page.evaluate(() => localStorage.getItem("grigri-1-session"));
      await end(page);
      await sees(page, gate);
      expect(await page.evaluate(overSocket, { origin, token })).toContain("the session has ended");
    }
  });

  test("the policy stops inline script, markup, and anything from elsewhere", async () => {
    const { page, faults } = await enter((await run(admin)).link);
    expect(faults).toEqual([]);
    const elsewhere = createServer((_, response) => response.end());
    await once(elsewhere.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void elsewhere.close());
    const breaches = await page.evaluate((url) => {
      const seen = new Set();
      const attempts = [
        () => document.body.insertAdjacentHTML("beforeend", "<b>markup</b>"),
        () => document.head.append(Object.assign(document.createElement("style"), { textContent: "* { color: red }" })),
        () => document.body.append(Object.assign(new Image(), { src: url })),
        () => fetch(url),
        () => {
          const inline = document.createElement("script");
          inline.append("window.ran = true");
          document.body.append(inline);
        },
      ];
      for (const attempt of attempts)
        Promise.resolve()
          .then(attempt)
          .catch(() => {});
      return new Promise((resolve) =>
        document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
          if (seen.add(effectiveDirective).size === 4) resolve({ directives: [...seen].sort(), ran: "ran" in window });
        }),
      );
    }, `http://127.0.0.1:${elsewhere.address().port}/`);
    expect(breaches).toEqual({
      directives: ["connect-src", "img-src", "require-trusted-types-for", "style-src-elem"],
      ran: false,
    });
  });

  test.each(["relayed", "direct"])(
    "another port of the same host cannot use a %s session, or frame it",
    async (how) => {
      const link = how === "direct" ? await directLink(admin) : (await run(admin)).link;
      const { page, origin } = await enter(link, trusting);
      const token = await page.evaluate(() => localStorage.getItem("grigri-1-session"));
      const frame = { name: "add-unit", params: { model: "shop", application: "web" } };
      const site = createServer((_, response) =>
        response.setHeader("content-type", "text/html").end(`<iframe src="${origin}/dashboard/"></iframe>`),
      );
      await once(site.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => void site.close());
      const other = await page.context().newPage();
      await other.goto(`http://127.0.0.1:${site.address().port}/`);

      expect(other.frames()[1].url()).not.toContain("/dashboard/");
      expect(await other.evaluate(() => localStorage.length + document.cookie.length)).toBe(0);
      expect(await other.evaluate(overSocket, { origin, token, frame })).toBe("closed");
      const answered = other.waitForResponse(/call\/add-unit/);
      await other.evaluate(
        (url) => void fetch(url, { method: "POST", mode: "no-cors", credentials: "include" }),
        `${origin}/grigri/v1/call/add-unit`,
      );
      expect((await answered).status()).toBe(how === "direct" ? 403 : 404);
      expect(Object.keys((await admin.json("status")).applications.web.units)).toEqual(["web/0"]);
    },
  );

  test("--direct names the certificate that the browser is shown", async () => {
    const { stdout, stderr } = await admin.run("dashboard", "--direct");
    const socket = connect({ host: "127.0.0.1", port: Number(new URL(stdout).port), rejectUnauthorized: false });
    await once(socket, "secureConnect");
    onTestFinished(() => void socket.destroy());
    expect(stderr.trim().split("\n").at(-1)).toBe(socket.getPeerCertificate().fingerprint256);
  });

  test("a later run has another origin, so what a browser kept from the port between them cannot reach it", async () => {
    const origins = new Set();
    // The system may hand out one port twice.
    for (let i = 0; i < 3; i++) {
      const { link, stop } = await run(admin);
      origins.add(new URL(link).origin);
      await stop();
    }
    expect(origins.size).toBeGreaterThan(1);
  });

  test("the relay answers only to loopback's names, and a taken port or a wrong model is refused", async () => {
    const { origin, port } = new URL((await run(admin)).link);
    const statusFor = async (host) =>
      (await once(get(`${origin}/dashboard/`, { headers: { host } }), "response"))[0].resume().statusCode;
    expect([await statusFor(`localhost:${port}`), await statusFor(`rebound.example:${port}`)]).toEqual([200, 404]);
    await expect(runDashboard(admin, ["--port", port])).rejects.toThrow(`cannot listen on 127.0.0.1:${port}`);
    await expect(runDashboard(admin, ["-m", "shoo"])).rejects.toThrow('did you mean "shop"');
  });
});
