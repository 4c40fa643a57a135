import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { sampleKey } from "../base/authorized-keys.fixture.ts";
import { getText } from "../host/http-get.ts";
import { proxyFor, useProxySettings } from "../host/proxy.ts";
import { Connection } from "./connection.ts";
import { importKeys } from "./import-keys.ts";
import { withOwnKeys } from "./own-keys.ts";
import { listen, standIn, temporaryFolder } from "./stand-in.fixture.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  useProxySettings(() => undefined);
});

/** It answers plain requests itself, and tunnels to `target` whatever is asked for. No name is ever looked up. */
async function standInProxy(target?: string) {
  const asked = [];
  const record = ({ method, url, headers }) =>
    asked.push(`${method} ${url} ${atob(headers["proxy-authorization"]?.slice(6) ?? "")}`.trim());
  const server = createServer((request, response) => {
    record(request);
    response.writeHead(request.url.endsWith("/old") ? 302 : 200, { location: "/new" }).end("hello");
  }).on("connect", (request, socket) => {
    record(request);
    if (!target) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const onward = connect(Number(target.split(":")[1]), "127.0.0.1").on("error", () => {});
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(onward).pipe(socket);
  });
  vi.stubEnv("no_proxy", "");
  vi.stubEnv("NO_PROXY", "");
  return { asked, address: await listen(server) };
}

test("plain HTTP goes to the proxy that the settings name, with its login, and follows a redirect", async () => {
  const { asked, address } = await standInProxy();
  useProxySettings(() => ({ http_proxy: `http://me:p%40ss%@${address}` }));
  expect(await getText("http://mirror.test:8080/old")).toBe("hello");
  expect(asked).toEqual(["GET http://mirror.test:8080/old me:p@ss%", "GET http://mirror.test:8080/new me:p@ss%"]);
});

test.each([
  ["[fd00::5]", "fd00::/8", false],
  ["10.1.2.3", "10.0.0.0/16, fd00::/8", true],
  ["MAAS.lab", ".lab", false],
])("%s with no_proxy=%s goes through the proxy: %s", (host, no_proxy, isProxied) => {
  expect(proxyFor(host, 80, { http_proxy: "p:1", no_proxy }, "http") !== undefined).toBe(isProxied);
});

test("the client reaches its controller through a proxy, and still checks who answers", async () => {
  const [real, other] = await Promise.all([1, 2].map(() => standIn((_, response) => response.end('{"result":[]}'))));
  const { asked, address } = await standInProxy(real.record.addresses[0]);
  vi.stubEnv("https_proxy", address);
  const call = ({ record }) =>
    new Connection({ ...record, addresses: ["controller.test:17070"] }, "c", { times: { dialMs: 60_000 } }).call(
      "models",
      {},
    );
  expect(await call(real)).toEqual([]);
  expect(asked[0]).toBe("CONNECT controller.test:17070");
  await expect(call(other)).rejects.toMatchObject({ detail: expect.stringContaining("not from this controller's") });

  const refusing = await standInProxy();
  vi.stubEnv("https_proxy", `http://me:hunter2@${refusing.address}`);
  const error = await call(real).catch((thrown) => thrown);
  expect(error).toMatchObject({
    detail: expect.stringContaining("HTTP 403"),
    hint: expect.stringContaining("no_proxy"),
  });
  expect(JSON.stringify(error)).not.toContain("hunter2");
});

test("imports a user's keys under that user's name, without what else the page holds", async () => {
  const pages = {
    "/alice.keys": `${sampleKey("a", "")}\n`,
    "/~bob/+sshkeys": `${sampleKey("b")}\r\n\r\n<b>`,
    "/eve.keys": "",
  };
  const server = createServer(({ url }, response) => response.writeHead(url in pages ? 200 : 404).end(pages[url]));
  const url = `http://${await listen(server)}`;
  for (const site of ["GITHUB", "LAUNCHPAD"]) vi.stubEnv(`GRIGRI_${site}_URL`, url);
  expect(await importKeys("gh:alice")).toEqual([sampleKey("a", "gh:alice")]);
  expect(await importKeys("bob")).toEqual([sampleKey("b", "bob")]);
  await expect(importKeys("gh:eve")).rejects.toThrow("has published no SSH key");
  await expect(importKeys("gh:nobody")).rejects.toThrow("there is no user gh:nobody");
  await expect(importKeys("gh:../x")).rejects.toThrow("names no user");
});

test("the user's own keys join the defaults', unless keys are named", () => {
  const home = temporaryFolder();
  vi.stubEnv("HOME", home);
  mkdirSync(join(home, ".ssh"));
  const files = { "id_ed25519.pub": sampleKey("a"), "id_rsa.pub": "torn", "work.pub": sampleKey("w") };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, ".ssh", name), text);
  const warn = vi.fn();
  const keys = (config) => withOwnKeys(config, { "authorized-keys": sampleKey("d") }, warn);
  expect(keys({})).toEqual({ "authorized-keys": `${sampleKey("d")}\n${sampleKey("a")}` });
  expect(warn.mock.calls).toEqual([[expect.stringContaining("id_rsa.pub is left out")]]);
  expect(keys({ "authorized-keys": "" })).toEqual({ "authorized-keys": "" });
  expect(keys({ "authorized-keys-path": "work.pub" })).toEqual({ "authorized-keys": sampleKey("w") });
});
