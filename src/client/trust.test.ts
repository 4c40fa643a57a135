import "reflect-metadata";
import { webcrypto, X509Certificate } from "node:crypto";
import { join } from "node:path";
import { createServer } from "node:tls";
import * as x509 from "@peculiar/x509";
import { expect, test } from "vitest";
import { createCertificates, localNames } from "../host/certificates.ts";
import { serverName } from "../protocol/wire.ts";
import { Connection } from "./connection.ts";
import { listen, standIn, temporaryFolder } from "./stand-in.fixture.ts";
import { distrust, readAuthorities } from "./trust.ts";

const now = Date.UTC(2030, 0);
const yearMs = 365 * 86_400_000;
const issue = (time = now) =>
  createCertificates(join(temporaryFolder(), "c.json"), "same-owner", localNames(serverName), time);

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

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const keys = await webcrypto.subtle.generateKey(algorithm, false, ["sign", "verify"]);
const isCa = (ca) => new x509.BasicConstraintsExtension(ca);
const purpose = (name) => new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage[name]]);
const named = new x509.SubjectAlternativeNameExtension([{ type: "dns", value: serverName }]);

async function signed(subject, extensions, until = now + yearMs) {
  const times = { notBefore: new Date(now - yearMs), notAfter: new Date(until) };
  const parties = { subject, issuer: "CN=ca", publicKey: keys.publicKey, signingKey: keys.privateKey };
  return (await x509.X509CertificateGenerator.create({ ...times, ...parties, extensions })).toString("pem");
}

test.each([
  { name: "nothing amiss", fault: undefined },
  { name: "a client's purpose", leaf: [named, purpose("clientAuth")], fault: /not a server's/ },
  { name: "no purpose", leaf: [named], fault: /not a server's/ },
  { name: "the CA flag", leaf: [named, purpose("serverAuth"), isCa(true)], fault: /not a server's/ },
  { name: "the name in its subject alone", leaf: [purpose("serverAuth")], fault: /not for/ },
  { name: "an issuer that is no CA", issuer: [isCa(false)], fault: /authority/ },
  {
    name: "an issuer that may not sign certificates",
    issuer: [isCa(true), new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature)],
    fault: /authority/,
  },
  { name: "an expired issuer", ends: [now - 1000], fault: /valid only/ },
  { name: "an expired issuer that was renewed", ends: [now - 1000, now + yearMs], fault: undefined },
])("a certificate with $name", async (row) => {
  const { leaf = [named, purpose("serverAuth")], issuer = [isCa(true)], ends = [now + yearMs], fault } = row;
  const authorities = await Promise.all(ends.map((until) => signed("CN=ca", issuer, until)));
  const peer = new X509Certificate(await signed(`CN=${serverName}`, leaf));
  expect(distrust(peer, readAuthorities(authorities.join("\n"), "dev"), now)).toEqual(
    fault && expect.stringMatching(fault),
  );
});

test.each(["TLSv1.2", "TLSv1.3"])("on %s, no byte goes to a server that only appends our chain", async (maxVersion) => {
  const [{ record }, ours, other] = [await standIn(() => {}), await issue(Date.now()), await issue(Date.now())];
  const cert = other.server.cert + ours.server.cert + ours.authority.cert;
  let bytes = 0;
  const server = createServer({ key: other.server.key, cert, maxVersion }, (socket) => {
    socket
      .on("error", () => {})
      .on("data", (chunk) => {
        bytes += chunk.length;
      });
  });
  const addresses = [await listen(server)];
  const call = new Connection({ ...record, caCert: ours.authority.cert, addresses }, "dev").call("models", {});
  await expect(call).rejects.toMatchObject({ detail: expect.stringContaining("authority") });
  await new Promise((closed) => server.close(closed));
  expect(bytes).toBe(0);
});

test("a damaged ca-cert is named", () => {
  expect(() => readAuthorities("junk", "dev")).toThrow('the ca-cert of controller "dev"');
});
