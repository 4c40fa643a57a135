import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { SshError, sshExec, sshWriteFile } from "./ssh.ts";
import { checkSshClient, SshKeys } from "./ssh-keys.ts";

let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "grigri ssh %d-"));
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true, force: true });
});

function plant(program: string, script: string): void {
  writeFileSync(join(folder, program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
}

// The labs run all of this against a real sshd.
test.each([
  ["no-answer", "ssh: connect to host 192.0.2.9 port 22: Connection timed out"],
  ["no-answer", "ssh: connect to host 192.0.2.9 port 22: Network is unreachable"],
  ["refused", "ssh: connect to host 192.0.2.9 port 22: Connection refused"],
  ["refused", "kex_exchange_identification: read: Connection reset by peer\r\nConnection reset by 192.0.2.9 port 22"],
  ["refused", "Connection closed by 192.0.2.9 port 22"],
  ["denied", "Received disconnect from 192.0.2.9 port 22:2: Too many authentication failures"],
  ["wrong-host-key", "@ WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! @\r\nHost key verification failed."],
  ["wrong-host-key", "Unable to negotiate with 192.0.2.9 port 22: no matching host key type found."],
  ["denied", "root@192.0.2.9: Permission denied (publickey)."],
  ["broken", "Timeout, server 192.0.2.9 not responding."],
])("ssh's words are read as %s: %s", (fault, said) => {
  expect(new SshError("root@192.0.2.9", `${said}\r\n`)).toMatchObject({ fault, detail: said.split("\n").at(-1) });
});

test("words and files pass through the remote shell unchanged", async () => {
  plant("ssh", 'for last; do :; done; exec sh -c "$last"');
  const login = new SshKeys(folder).login("192.0.2.9");
  const awkward = `it's "$HOME" \\ é; #\n*`;
  const command = ["sh", "-c", 'printf %s "$1" >&2; exit 255', "sh", awkward];
  expect(await sshExec(login, command)).toEqual({ code: 255, output: awkward });

  const path = join(folder, awkward);
  await sshWriteFile(login, path, Buffer.from([0, 255, 10]), 0o750);
  expect([...readFileSync(path), statSync(path).mode & 0o777]).toEqual([0, 255, 10, 0o750]);
  await expect(sshWriteFile(login, join(folder, "no/such"), Buffer.alloc(2 ** 20), 0o600)).rejects.toThrow(
    "cannot write",
  );
});

test("a missing client is named, with its package", async () => {
  vi.stubEnv("PATH", folder);
  await expect(checkSshClient()).rejects.toMatchObject({
    message: "cannot run ssh",
    hint: expect.stringContaining("openssh-client"),
  });
});

test("the keys are private and made once, and their script can run at every boot", async () => {
  const keys = new SshKeys(join(folder, "keys"));
  mkdirSync(join(folder, "keys.new", "left by a crash"), { recursive: true });
  await keys.create();
  const script = keys.script(folder);
  await keys.create();
  expect(keys.script(folder)).toBe(script);
  const read = (path: string) => readFileSync(join(folder, path), "utf8");
  expect(script).not.toContain(read("keys/client_key").trim());
  for (const name of readdirSync(join(folder, "keys")).filter((name) => !name.endsWith(".pub"))) {
    expect(statSync(join(folder, "keys", name)).mode & 0o777, name).toBe(0o600);
  }

  plant("systemctl", "");
  mkdirSync(join(folder, "etc/ssh"), { recursive: true });
  writeFileSync(join(folder, "etc/ssh/sshd_config"), "UsePAM yes\n");
  for (const _boot of [1, 2]) execFileSync("sh", { input: script });
  expect(read("etc/ssh/grigri_host_key")).toBe(read("keys/host_key"));
  expect(read("etc/ssh/sshd_config")).toMatch(/^Include .*\nUsePAM yes\n$/);
  expect(read("root/.ssh/authorized_keys")).toBe(`\nrestrict,pty ${read("keys/client_key.pub")}`);
});
