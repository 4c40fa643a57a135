/** An unmodified python-libjuju, where its own tests would need the internet. It runs if GRIGRI_JUDGES has its source. */
import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { StandInStore } from "../charmhub/stand-in.ts";
import { Model } from "../e2e/harness/model.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { authorize, labAddress } from "./hypervisor/metal.ts";
import { Site } from "./metal-manual-site.ts";

const source = join(process.env.GRIGRI_JUDGES ?? "", "python-libjuju");
const isThere = existsSync(join(source, "juju"));
if (!isThere) console.warn("Not running python-libjuju: GRIGRI_JUDGES does not have it.");

const files = (says: string) => ({
  "metadata.yaml": "name: greeter\nresources: {words: {type: file, filename: words.txt}}\n",
  dispatch: { text: `#!/bin/sh\nstatus-set active "${says} $(cat "$(resource-get words)")"\n`, mode: 0o100755 },
});

describe.runIf(isThere)("python-libjuju", () => {
  let sandbox: Sandbox;
  let hub: StandInStore;
  beforeAll(async () => {
    [sandbox, hub] = [new Sandbox(), await StandInStore.start()];
    await sandbox.run("bootstrap", "local", "ctl", `--model-default=charmhub-url=${hub.url}`);
    await sandbox.run("controller-config", `api-listen-address=${labAddress}`);
  });
  afterAll(() => sandbox.close().finally(() => hub.close()));

  /** Runs the lines with `model` connected. */
  async function python(model: string, lines: string): Promise<void> {
    const program = `
import asyncio
from juju.model import Model
async def main():
    model = Model()
    await model.connect(model_name="${model}")
    says = lambda app, words: model.block_until(
        lambda: [unit.workload_status_message for unit in app.units] == [words], timeout=40, wait_period=0.1)
    try:${lines.replaceAll("\n", "\n  ")}
    finally:
        await model.disconnect()
asyncio.run(main())`;
    const { folder, data } = sandbox;
    const env = { HOME: folder, JUJU_DATA: data, PYTHONPATH: source, PYTHONPYCACHEPREFIX: join(folder, "pycache") };
    await promisify(execFile)("/usr/bin/python3", ["-c", program], { env, timeout: 90_000 });
  }

  test("deploys from the store, and refreshes by channel and by revision", async () => {
    await sandbox.run("add-model", "store");
    const greeter = { name: "greeter", bases: ["ubuntu@22.04"] };
    await hub.publish({ ...greeter, files: files("one"), resources: { words: "a" } });
    await hub.publish({ ...greeter, files: files("old"), resources: { words: "b" }, bases: ["ubuntu@20.04"] });
    const words = sandbox.write("words.txt", "mine");
    await python(
      "store",
      `
      app = await model.deploy("greeter", base="ubuntu@22.04", force=True)
      await says(app, "one a")
      await model.deploy("greeter", "by-series", num_units=0, series="jammy", force=True)
      await model.deploy("greeter", "own", num_units=0, force=True, resources={"words": "${words}"})`,
    );
    const own = await sandbox.run("resources", "-m", "store", "own");
    expect(own.stdout).toMatch(/words +(upload|admin)/);

    await hub.publish({ ...greeter, files: files("three"), resources: { words: "c" } });
    await hub.publish({ ...greeter, files: files("four"), resources: { words: "d" }, channels: ["edge"] });
    await python(
      "store",
      `
      app = model.applications["greeter"]
      await app.refresh()
      await says(app, "three c")
      await app.refresh(channel="edge")
      await says(app, "four d")
      await app.refresh(revision=1, resources={"words": 2})
      await says(app, "one b")`,
    );
    const { applications } = await new Model(sandbox, "store").status();
    expect(applications.greeter).toMatchObject({ "charm-rev": 1, "charm-channel": "latest/edge" });
  });

  test("adds hosts over SSH, as a user and as root, which removal leaves with nothing of ours", async () => {
    const site = await Site.start("one", "two");
    onTestFinished(() => site.close());
    // python-libjuju reads only RSA keys.
    const key = join(site.folder, "rsa");
    execFileSync("ssh-keygen", ["-q", "-t", "rsa", "-b", "2048", "-N", "", "-f", key]);
    await site.on("one", authorize("ubuntu", readFileSync(`${key}.pub`, "utf8")));
    await site.on("two", authorize("root", readFileSync(`${key}.pub`, "utf8")));
    // On a terminal, Debian's says a line more than python-libjuju expects.
    const quiet = `printf '#!/bin/sh\\n/usr/bin/lsb_release "$@" | cat\\n' | install /dev/stdin /usr/local/bin/lsb_release`;
    for (const name of ["one", "two"]) await site.on(name, quiet);
    // The login that python-libjuju sets up is its own, and stays.
    const ours = async (name) => (await site.traces(name)).match(/.*(grigri|\/var\/\w+\/juju|node).*/g);
    const asFound = await ours("one");
    await sandbox.run("add-model", "hosts");
    await hub.publish({ name: "greeter", files: files("here"), resources: { words: "too" }, bases: ["debian@12"] });
    await python(
      "hosts",
      `
      first = await model.add_machine("ssh:${site.login("one")}:${key}")
      app = await model.deploy("greeter", base="debian@12", to=first.id)
      await model.add_machine("ssh:${site.login("two", "root")}:${key}")
      await says(app, "here too")`,
    );
    const model = new Model(sandbox, "hosts");
    const added = (name) => ({
      "instance-id": `manual:${site.login(name)}`,
      "juju-status": { current: "started" },
      base: { name: "debian", channel: "12" },
    });
    expect((await model.status()).machines).toMatchObject({ 0: added("one"), 1: added("two") });
    expect(await site.on("one", "grep -rls boot_script /tmp; :")).toBe("");

    const again = `\n      await model.add_machine("ssh:${site.login("one")}:${key}")`;
    await expect(python("hosts", again)).rejects.toThrow("is already machine 0");

    await sandbox.run("destroy-model", "hosts", "--no-prompt");
    for (const name of ["one", "two"]) await expect.poll(() => ours(name), { timeout: 20_000 }).toEqual(asFound);

    await sandbox.run("add-model", "taken");
    await site.on("one", "mkdir /var/lib/juju && echo theirs >/var/lib/juju/data");
    await expect(python("taken", again)).rejects.toThrow("CalledProcessError");
    expect(await site.on("one", "cat /var/lib/juju/*; ls /var/lib | grep grigri; :")).toMatch(/^theirs\s*$/);

    // The machine that is left can be given another try. This one has no time to wait for its agent.
    await site.on("one", "rm -r /var/lib/juju");
    const saved = join(sandbox.folder, "script");
    await python(
      "taken",
      `
      from juju.client.client import MachineManagerFacade as Facade
      reply = await Facade.from_connection(model.connection()).ProvisioningScript(machine_id="0")
      open("${saved}", "w").write(reply.script.replace("patience='240'", "patience=0"))`,
    );
    await expect(site.on("one", readFileSync(saved, "utf8"))).rejects.toThrow(
      "cannot add this host: its agent did not reach the controller within 0 s",
    );
    expect(await ours("one")).toEqual(asFound);
    await sandbox.run("remove-machine", "-m", "taken", "0", "--no-prompt");
  });
});
