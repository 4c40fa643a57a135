import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sampleKey } from "../../base/authorized-keys.fixture.ts";
import { sshFacts } from "./ssh-facts.ts";

test("the keys that sshd is told to use are reported beside the usual ones, and a damaged one is left out", () => {
  const root = mkdtempSync(join(tmpdir(), "grigri-facts-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  expect(sshFacts(root)).toEqual({ user: "root", hostKeys: [] });

  for (const folder of ["etc/ssh/sshd_config.d", "home/ubuntu"]) mkdirSync(join(root, folder), { recursive: true });
  const files = {
    passwd: "ubuntu:x:1000:1000::/home/ubuntu:/bin/sh\n",
    "ssh/sshd_config.d/a.conf": "HostKeyAlgorithms ssh-ed25519\nHostKey /etc/ssh/own\n",
    "ssh/own.pub": sampleKey("a"),
    "ssh/ssh_host_ed25519_key.pub": sampleKey("b"),
    "ssh/ssh_host_rsa_key.pub": "ssh-rsa AAAA",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, "etc", name), text);
  expect(sshFacts(root)).toEqual({ user: "ubuntu", hostKeys: ["a", "b"].map((seed) => sampleKey(seed, "").trim()) });
});
