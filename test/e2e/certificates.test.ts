import "reflect-metadata";
import { createPrivateKey, webcrypto, X509Certificate } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as x509 from "@peculiar/x509";
import { expect, test } from "vitest";
import { ClientFiles } from "../../src/client/files.ts";
import { fingerprintsOf } from "../../src/host/certificate-chain.ts";
import { localNames, readCertificates, renewal, saveCertificates } from "../../src/host/certificates.ts";
import { endProcess } from "../../src/host/processes.ts";
import { serverName } from "../../src/protocol/wire.ts";
import { localMachine } from "./harness/local-machine.ts";
import { Model } from "./harness/model.ts";
import { Sandbox } from "./harness/sandbox.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

const dayMs = 86_400_000;

describeLocal("certificates", {}, (suite) => {
  const model = () => new Model(suite.sandbox, "work");
  const file = () => join(suite.sandbox.data, "local", controllerName, "certificates.json");
  const backup = (name) => join(suite.sandbox.folder, `${name}.backup`);
  const rotate = (...flags) => suite.sandbox.json("rotate-ca", ...flags);
  const heldBy = (client) => fingerprintsOf(new ClientFiles(client.data).controller(controllerName).caCert);
  const allAnswer = async () =>
    expect((await model().run("exec", "--all", "echo up")).stdout.match(/up/g)).toHaveLength(2);
  const allCaughtUp = () =>
    until("every agent", async () => (await rotate("--status"))["lagging-machines"].length === 0);

  /** Frozen, and cut off by a crash of the controller. Resolves to what thaws it. */
  async function takeOffline(id) {
    const agent = await (await localMachine(model(), id)).agent();
    await endProcess(agent, "SIGSTOP", 0);
    await suite.sandbox.killController();
    await model().run("exec", "--machine", "0", "true");
    return () => endProcess(agent, "SIGCONT", 0);
  }

  async function register(client, output) {
    const string = /register (\S+)/.exec(output.stdout + output.stderr)[1];
    const result = await client.attempt(
      ["register", "--replace", string],
      `a long password\na long password\n${controllerName}\n`,
    );
    expect(result).toMatchObject({ status: 0 });
  }

  test("a certificate that ran out during an outage is renewed, and nobody has to be told", async () => {
    const { sandbox } = suite;
    await sandbox.run("add-model", "work");
    await model().settle("add-machine", "-n", "2");
    await sandbox.killController();
    const expired = await renewal(readCertificates(file()), localNames(serverName), Date.now() - 400 * dayMs);
    const { server } = saveCertificates(file(), expired);
    expect(Date.parse(new X509Certificate(server.cert).validTo)).toBeLessThan(Date.now());

    await allAnswer();
    expect(Date.parse(new X509Certificate(readCertificates(file()).server.cert).validTo)).toBeGreaterThan(
      Date.now() + 360 * dayMs,
    );
    expect((await sandbox.attempt(["rotate-ca", "--finish"])).stderr).toContain(
      "no rotation of the authority has begun",
    );
  });

  test("those who miss a whole rotation come back unaided, and those who miss a forced one by a repair", async ({
    onTestFinished,
  }) => {
    const { sandbox } = suite;
    const guest = new Sandbox();
    onTestFinished(() => guest.attempt(["unregister", controllerName, "--no-prompt"]).then(() => guest.close()));
    await register(guest, await sandbox.run("add-user", "guest"));
    await sandbox.run("create-backup", "--filename", backup("before"));
    const [first] = heldBy(guest);
    let thaw = await takeOffline("1");

    const begun = await rotate();
    const second = begun.authorities[0].fingerprint;
    expect(begun).toMatchObject({
      authorities: [{ stage: "next" }, { stage: "current", fingerprint: first }],
      "lagging-machines": [{ model: "work", machine: "1", state: "away" }],
      "lagging-users": [{ user: "guest", state: "away" }],
    });
    expect(heldBy(sandbox)).toEqual([first, second]);
    await sandbox.run("create-backup", "--filename", backup("during"));
    await sandbox.killController();
    expect((await rotate()).authorities).toEqual(begun.authorities);
    expect((await sandbox.attempt(["doctor"])).stdout).toContain("its rotation is not finished");

    const oldKey = readCertificates(file()).authority.key;
    await rotate("--finish");
    expect(heldBy(sandbox)).toEqual([second]);
    expect(readCertificates(file()).authority.key).not.toBe(oldKey);
    expect(readFileSync(join(file(), "../model.db-wal")).includes("PRIVATE KEY")).toBe(false);
    await thaw();
    await guest.run("models");
    expect(heldBy(guest)).toEqual([second]);
    await allCaughtUp();
    await allAnswer();
    const trusted = await (await localMachine(model(), "1")).path("var/lib/juju/controller-ca-1.pem");
    expect(fingerprintsOf(readFileSync(trusted, "utf8"))).toEqual([second]);

    thaw = await takeOffline("1");
    await rotate();
    const forced = await rotate("--finish", "--force");
    expect(forced).toMatchObject({
      authorities: [{ stage: "current" }],
      "lagging-machines": [{ machine: "1", state: "locked-out" }],
      "lagging-users": [{ user: "guest", state: "locked-out" }],
    });
    await thaw();
    const log = await (await localMachine(model(), "1")).path("var/log/juju/machine-1.log");
    await until(
      "the agent to distrust it",
      () => existsSync(log) && /verify.*certificate/.test(readFileSync(log, "utf8")),
    );
    expect((await sandbox.attempt(["doctor"])).stdout).toContain(forced.repair);
    expect((await guest.attempt(["models"])).stderr).toContain("change-user-password guest --reset");

    // A machine that is only a folder has the host's sudo, and the host's paths.
    const repair = suite.isolation === "namespaces" ? forced.repair : forced.repair.replace("sudo tee /", "tee ./");
    await model().run("ssh", "1", repair);
    await register(guest, await sandbox.run("change-user-password", "guest", "--reset"));
    await allCaughtUp();
    await allAnswer();
    expect(await rotate("--status")).toMatchObject({ "lagging-users": [] });
  });

  test.each([
    { name: "during", stages: ["next", "current"] },
    { name: "before", stages: ["current"] },
  ])("a backup from $name a rotation restores, and the agents follow it back", async ({ name, stages }) => {
    const { stderr } = await suite.sandbox.run("restore-backup", backup(name), "--no-prompt");
    expect(stderr).toContain("the backup has an earlier authority");
    await allAnswer();
    expect((await rotate("--status")).authorities.map(({ stage }) => stage)).toEqual(stages);
    await rotate();
    expect(await rotate("--finish", "--force")).toMatchObject({ "lagging-machines": [] });
    await suite.sandbox.killController();
    await allAnswer();
  });
});

describeLocal("an authority near its end", { isolation: "processes" }, (suite) => {
  test("is replaced with no command, and its agents and clients follow", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel();
    await model.settle("add-machine");
    await sandbox.killController();

    // The same name and key, so that all who trust the real one accept what this signs.
    const file = join(sandbox.data, "local", controllerName, "certificates.json");
    const { authority, ...rest } = readCertificates(file);
    const { subjectName: name, publicKey, notBefore, extensions } = new x509.X509Certificate(authority.cert);
    const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
    const der = createPrivateKey(authority.key).export({ type: "pkcs8", format: "der" });
    const aged = await x509.X509CertificateGenerator.create({
      ...{
        subject: name,
        issuer: name,
        publicKey,
        extensions,
        notBefore,
        notAfter: new Date(Date.now() + 200 * dayMs),
      },
      signingKey: await webcrypto.subtle.importKey("pkcs8", der, algorithm, false, ["sign"]),
    });
    saveCertificates(file, { ...rest, authority: { ...authority, cert: `${aged.toString("pem")}\n` } });

    const { authorities } = await until("the rotation", async () => {
      const status = await sandbox.json("rotate-ca", "--status");
      const lagging = [...status["lagging-machines"], ...status["lagging-users"]];
      return status.authorities[1]?.stage === "retired" && lagging.length === 0 && status;
    });
    expect(Date.parse(authorities[0].expires)).toBeGreaterThan(Date.now() + 7000 * dayMs);
    await sandbox.killController();
    await model.run("exec", "--all", "true");
    await sandbox.run("doctor");
  });
});
