import { expect, test } from "vitest";
import { diagnose } from "./diagnosis.ts";

const login = (machine, address, via?) => ({
  host: { machine, model: "m", admitted: [] },
  alias: `m.${machine}`,
  address,
  via,
});
const container = login("0/lxd/0", "10.0.3.2", login("0", "192.0.2.1"));

test.each([
  ["ssh: connect to host 192.0.2.1 port 22: Connection timed out", /machine 0 of .*no route/],
  ["ssh: connect to host 192.0.2.1 port 22: Connection refused", /machine 0 of .*no sshd/],
  ["channel 0: open failed: connect failed: Connection refused", /0\/lxd\/0 .*no sshd/],
  ["ubuntu@10.0.3.2: Permission denied (publickey).", /0\/lxd\/0 .*has no SSH keys/],
  ["Host key for m.0 has changed and you have requested strict checking.", /machine 0 of .*host key/],
  ["Connection closed by 192.0.2.1 port 22", /machine 0 of .*hung up/],
  ["kex_exchange_identification: read: Connection reset by peer\nConnection reset by 192.0.2.1 port 22", /hung up/],
  ["Connection reset by 192.0.2.1 port 22", /^none$/],
  ["Received disconnect from 10.0.3.2 port 22:2: Too many authentication failures", /0\/lxd\/0 .*more keys/],
  ["git@192.0.2.10: Permission denied (publickey).", /^none$/],
])("%s", (said, expected) => {
  expect(diagnose([container], said)?.message ?? "none").toMatch(expected);
});
