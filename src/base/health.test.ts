import { expect, test } from "vitest";
import { certificateTopic, clockFindings, diskTopic } from "./health.ts";

const day = 86_400_000;
const reasons = (findings) => findings.map(({ reason }) => reason).join();

test.each([
  [{ free: 2 ** 31, size: 2 ** 40, hasInodes: true }, ""],
  [{ free: 2 ** 29, size: 2 ** 30, hasInodes: true }, ""],
  [{ free: 2 ** 29, size: 2 ** 40, hasInodes: true }, "only 512 MiB is free"],
  [{ free: 2 ** 31, size: 2 ** 40, hasInodes: false }, "it has no inodes left"],
])("disk %j", (disk, reason) => expect(reasons(diskTopic({ path: "/", disk }).findings)).toBe(reason));

test.each([
  [0, "it is not valid until 1970-01-02"],
  [2, ""],
  [80, "it expires on 1970-04-11"],
  [101, "it expired on 1970-04-11"],
])("a certificate on day %i", (today, reason) => {
  const { findings } = certificateTopic([{ subject: "c", from: day, to: 100 * day, fix: "renew" }], today * day);
  expect(reasons(findings)).toBe(reason);
});

test.each([
  [9000, ""],
  [-30_000, "its clock is 30s behind the controller's"],
  [30_000, "its clock is 30s ahead of the controller's"],
])("a clock %i ms ahead", (ms, reason) => expect(reasons(clockFindings("m", ms))).toBe(reason));
