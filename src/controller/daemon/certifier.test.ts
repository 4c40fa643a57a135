import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../client/stand-in.fixture.ts";
import { distrust, readAuthorities } from "../../client/trust.ts";
import { certificatesIn } from "../../host/certificate-chain.ts";
import { createCertificates, localNames, readCertificates } from "../../host/certificates.ts";
import { ControllerFolder } from "../../host/controller-folder.ts";
import { FileVault } from "../../host/vault.ts";
import { beginRotation, finishRotation, mostRetired } from "../../model/authorities.ts";
import { World } from "../../model/world.ts";
import { serverName } from "../../protocol/wire.ts";
import { ApiServer } from "../api/server.ts";
import { Certifier } from "./certifier.ts";

const dayMs = 86_400_000;

/** A server whose clock the test sets. Its callers keep the true time. */
async function serve(now = Date.now()) {
  const folder = new ControllerFolder(temporaryFolder());
  const clock = { now: () => now, set: (time) => (now = time) };
  await createCertificates(folder.path("certificates"), "first", localNames(serverName), now);
  const vault = new FileVault(folder.path("vaultKey"));
  const certifier = await Certifier.open(folder, clock, vault);
  const server = new ApiServer({ bug() {} }, certifier.current.server);
  certifier.onChange((identity) => server.present(identity));
  await server.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  const world = new World([{ table: "controllers", model: null, row: { uuid: "c" } }]);
  const sealed = ({ key, ...rest }) => ({ ...rest, sealedKey: vault.seal(key) });
  let rotations = 0;
  return {
    ...{ folder, clock, certifier },
    async rotate(kept = mostRetired) {
      const next = sealed(await certifier.successor(`${++rotations}`));
      world.transact(() => {
        beginRotation(world, sealed(certifier.signer), next, { wall: now });
        finishRotation(world, kept);
      });
      await certifier.follow(world.tables.authorities.all());
      return next.cert;
    },
    /** Agents leave the verdict to Node, and clients reach their own. The two must agree. */
    async isTrustedBy(ca) {
      const socket = connect({
        ...server.bound()[0],
        host: "127.0.0.1",
        ca,
        servername: serverName,
        rejectUnauthorized: false,
      });
      await once(socket, "secureConnect");
      const fault = distrust(socket.getPeerX509Certificate(), readAuthorities(ca, "c"), Date.now());
      socket.destroy();
      expect(fault === undefined, fault).toBe(socket.authorized);
      return socket.authorized;
    },
  };
}

test("a running server presents its renewed certificate", async () => {
  const { folder, clock, certifier, isTrustedBy } = await serve(Date.now() - 400 * dayMs);
  expect(await isTrustedBy(certifier.trusted)).toBe(false);
  clock.set(Date.now());
  await certifier.renew();
  expect(await isTrustedBy(certifier.trusted)).toBe(true);
  expect(readCertificates(folder.path("certificates"))).toEqual(certifier.current);
});

test("the last few authorities lead to the server, until they are dropped", async () => {
  const { folder, certifier, rotate, isTrustedBy } = await serve();
  const authorities = [certifier.trusted];
  for (let i = 0; i <= mostRetired; i++) authorities.push(await rotate());
  const verdicts = () => Promise.all(authorities.map(isTrustedBy));
  expect(await verdicts()).toEqual([false, true, true, true, true, true]);

  const [leaf, ...links] = certificatesIn(certifier.current.server.cert);
  writeFileSync(join(folder.root, "ca.pem"), authorities[1]);
  writeFileSync(join(folder.root, "links.pem"), links.join(""));
  const strictly = "verify -x509_strict -purpose sslserver -CAfile ca.pem -untrusted links.pem".split(" ");
  expect(execFileSync("openssl", strictly, { cwd: folder.root, input: leaf, encoding: "utf8" })).toContain("OK");

  authorities.push(await rotate(0));
  expect(await verdicts()).toEqual([false, false, false, false, false, false, true]);
});

test("a rotation under a clock that jumped decades ahead locks nobody out once it is put right", async () => {
  const { clock, certifier, rotate, isTrustedBy } = await serve();
  const first = certifier.trusted;
  clock.set(Date.now() + 30 * 365 * dayMs);
  const second = await rotate();
  clock.set(Date.now());
  await certifier.renew();
  expect([await isTrustedBy(first), await isTrustedBy(second)]).toEqual([true, true]);
});
