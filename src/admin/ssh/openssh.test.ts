import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderOf } from "../../../test/support/charm-fixtures.ts";
import { loginTo } from "./openssh.ts";

test("commands in quick succession probe a machine's addresses only once", async () => {
  const folder = folderOf();
  const script = `for word; do address=$last; last=$word; done; echo $address >>"$0.log"
    [ $address = 192.0.2.2 ] && echo "u@$address: Permission denied (publickey)." >&2; exit 255`;
  writeFileSync(join(folder, "ssh"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  vi.stubEnv("GRIGRI_DATA", folder);
  // The clock stands still between probes.
  const now = vi.spyOn(Date, "now").mockImplementation(() => statSync(join(folder, "ssh.log")).mtimeMs);
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  const host = { model: "m", machine: "0", user: "u", hostKeys: [], addresses: ["192.0.2.1", "192.0.2.2"] };
  const probesAfter = async (options = []) => {
    const { address } = await loginTo(host, undefined, { folder, checksHostKeys: true, version: 908, options });
    expect(address).toBe("192.0.2.2");
    return readFileSync(join(folder, "ssh.log"), "utf8").trim().split("\n").length;
  };
  expect([await probesAfter(), await probesAfter()]).toEqual([2, 2]);
  expect(await probesAfter([{ letter: "p", value: "2222" }])).toBe(4);
  now.mockReturnValue(Date.now() + 3_600_000);
  expect(await probesAfter()).toBe(6);
});
