import { readFileSync } from "node:fs";
import { join } from "node:path";
import { families } from "../e2e/harness/census.ts";
import { Sandbox } from "../e2e/harness/sandbox.ts";
import { lab } from "../labs/lab.ts";
import type { Chance } from "../sim/scheduler.ts";
import type { Ground } from "./ground.ts";
import { isAgent, isController, isHook, killer } from "./kills.ts";

const markKey = "user.grigri.mark";
const logs = `journalctl -q -o cat -u grigri-agent -u grigri-controller
  cat /var/log/juju/machine-*.log /var/lib/grigri/controller/daemon.log 2>/dev/null || :`;

const query = async (path: string) => JSON.parse(await lab.lxc("query", `/1.0/${path}`));

/** The path of each container, volume, profile and network. */
async function contents(): Promise<string[]> {
  const kinds = ["instances", "profiles", "networks", "storage-pools/default/volumes", "storage-pools/plain/volumes"];
  return (await Promise.all(kinds.map(query))).flat();
}

export async function lxdGround(chance: Chance): Promise<Ground> {
  await lab.up();
  const env = await lab.env();
  const before = await contents();
  if ((await query("instances")).length > 0) throw new Error(`the lab in ${env.LXD_LAB_DIR} must start empty`);
  /** The settings of each look-alike, by its name. */
  const copies = new Map<string, string>();
  const settingsOf = async (name: string): Promise<string> => {
    const { status, config, devices } = await query(`instances/${name}`);
    return JSON.stringify({ status, devices, own: Object.entries(config).filter(([key]) => key.startsWith("user.")) });
  };
  const containers = async () => (await query("instances?recursion=1")).filter(({ name }) => !copies.has(name));
  const processes = () => {
    const init = Number.parseInt(readFileSync(join(env.LXD_LAB_DIR, "run/init.pid"), "utf8"), 10);
    return families(({ pid }) => pid === init);
  };
  const killOne = killer(chance, processes);
  const thenUp = (fault: () => Promise<string>) => () =>
    fault()
      .then(lab.up)
      .then(() => true);

  return {
    sandbox: new Sandbox({ ...env }),
    cloud: ["localhost", "--model-default", "default-base=debian@12"],
    mostMachines: 3,
    storagePools: ["rootfs", "lxd,16M"],
    processes,
    faults: {
      "power cut": [4, thenUp(lab.powercut)],
      "LXD's daemon": [2, thenUp(lab.crash)],
      controller: [3, killOne(isController)],
      agent: [2, killOne(isAgent)],
      hook: [1, killOne(isHook)],
    },
    instances: async () =>
      (await containers()).map(({ name, config }) => ({ name, mark: JSON.parse(config[markKey]) })),
    async addLookAlike({ name }) {
      const { config } = await query(`instances/${name}`);
      const marks = Object.entries(config).filter(([key]) => key.startsWith("user."));
      await lab.lxc("init", "--empty", `${name}-copy`, ...marks.map(([key, value]) => `--config=${key}=${value}`));
      copies.set(`${name}-copy`, await settingsOf(`${name}-copy`));
    },
    async meddlings() {
      const now = await Promise.all([...copies.keys()].map((name) => settingsOf(name).catch(() => "gone")));
      return [...copies].flatMap(([name, settings], index) =>
        now[index] === settings ? [] : `${name}: ${now[index]}`,
      );
    },
    async output() {
      const running = (await containers()).filter(({ status }) => status === "Running");
      const read = ({ name }) => lab.lxc("exec", name, "--", "sh", "-c", logs).catch(String);
      return (await Promise.all(running.map(read))).join("\n");
    },
    async leftovers() {
      for (const name of copies.keys()) await lab.lxc("delete", name);
      const running = processes().filter((each) => isAgent(each) || isController(each));
      return [
        ...(await contents()).filter((path) => !before.includes(path)),
        ...running.map(({ pid, argv }) => `process ${pid} ${argv.join(" ")}`),
      ];
    },
  };
}
