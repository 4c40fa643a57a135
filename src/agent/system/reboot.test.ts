import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { command } from "./commands.ts";
import { Layout } from "./layout.ts";
import { reboot } from "./reboot.ts";

vi.mock("./commands.ts", () => ({ command: vi.fn(async () => "") }));
vi.mock("node:fs", async (original) => ({ ...(await original()), writeFileSync: vi.fn() }));
afterEach(() => {
  vi.clearAllMocks();
  vi.unstubAllEnvs();
});

const real = { root: "/", address: "10.0.0.1:17070", bootId: undefined };

test.each([
  { ...real, sign: "it is only a folder", root: "/machine", file: "/machine/.grigri-reboot" },
  { ...real, sign: "its controller is on a socket", address: "unix:api.sock", file: "/.grigri-reboot" },
  { ...real, sign: "the local cloud named its boot", bootId: "b", file: "/.grigri-reboot" },
  { ...real, sign: "nothing says that it is local", file: undefined },
])("only a machine of its own runs shutdown: $sign", async ({ root, address, bootId, file }) => {
  expect([command, writeFileSync].map(vi.isMockFunction)).toEqual([true, true]);
  vi.stubEnv("GRIGRI_BOOT_ID", bootId);
  await reboot(new Layout(root, "0"), { addresses: [address] });
  expect(writeFileSync.mock.calls).toEqual(file ? [[file, ""]] : []);
  expect(command.mock.calls).toEqual(file ? [] : [["shutdown", "-r", "now"]]);
});

test("nothing else in the agent or the local cloud names a program that reboots", () => {
  const sources = ["src/agent", "src/clouds/local"].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
  );
  const program =
    /(command|spawn|execFile)\w*\([^)]*"(shutdown|reboot|poweroff|halt)"|^\s*(systemctl )?(shutdown -|reboot$|poweroff$)/m;
  const naming = sources.filter(
    (path) => /(?<!\.test)\.(ts|sh|pl)$/.test(path) && program.test(readFileSync(path, "utf8")),
  );
  expect(naming).toEqual(["src/agent/system/reboot.ts"]);
});
