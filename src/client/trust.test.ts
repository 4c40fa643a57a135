import { X509Certificate } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createCertificates, localNames } from "../host/certificates.ts";
import { serverName } from "../protocol/wire.ts";
import { temporaryFolder } from "./stand-in.fixture.ts";
import { distrust, readAuthorities } from "./trust.ts";

const now = Date.UTC(2030, 0);
const yearMs = 365 * 86_400_000;
const issue = () => createCertificates(join(temporaryFolder(), "c.json"), "same-owner", localNames(serverName), now);

test("only a current certificate that our authority signed for the controller is trusted", async () => {
  const [ours, lookAlike] = [await issue(), await issue()];
  const judge = (cert, ca = ours.authority.cert, time = now) =>
    distrust(cert && new X509Certificate(cert), readAuthorities(ca, "dev"), time);
  const tampered = Buffer.from(new X509Certificate(ours.server.cert).raw);
  tampered[tampered.length - 1] ^= 1;

  expect(judge(ours.server.cert)).toBeUndefined();
  expect(judge(ours.server.cert, `${lookAlike.authority.cert}\n${ours.authority.cert}`)).toBeUndefined();
  for (const cert of [undefined, lookAlike.server.cert, tampered]) expect(judge(cert)).toContain("authority");
  expect(judge(ours.authority.cert)).toContain(`not for ${serverName}`);
  for (const time of [now - yearMs, now + 15 * yearMs])
    expect(judge(ours.server.cert, undefined, time)).toContain("valid only");
});

test("a damaged ca-cert is named", () => {
  expect(() => readAuthorities("junk", "dev")).toThrow('the ca-cert of controller "dev"');
});
