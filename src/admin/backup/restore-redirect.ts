/** Tells agents where their controller now is, and its authority, by files that they read each time they dial. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readKey } from "../../base/authorized-keys.ts";
import type { Place } from "../../base/cloud-definition.ts";
import { describeError } from "../../base/errors.ts";
import type { Instance, MachineFacts } from "../../base/instances.ts";
import { hostOf } from "../../base/names.ts";
import type { Cloud } from "../../clouds/cloud.ts";
import { openCloud } from "../../clouds/registry.ts";
import { addressesFile, authoritiesFile, printingOf, trustRepair } from "../../host/boot-script-paths.ts";
import { type Outcome, shellWords, sshExec } from "../../host/ssh.ts";
import { UserSsh } from "../../host/ssh-user.ts";
import type { CloudRow } from "../../model/entities.ts";
import { destinationOf, publicAddressOf } from "../../model/machines.ts";
import type { Model, World } from "../../model/world.ts";
import { isOurs } from "../../plan/sighting.ts";
import { reachPinned } from "../places.ts";
import { within } from "../waiting.ts";
import type { RestoreJob } from "./restore.ts";

export interface Moved {
  /** As the backup has it. */
  readonly world: World;
  /** This client's way into a hosted controller's own cloud. */
  readonly home?: Place;
  /** Empty if they have not changed. */
  readonly addresses: readonly string[];
}

export interface Unreached {
  readonly subject: string;
  readonly reason: string;
  /** To run on the machine. */
  readonly repair: string;
}

type Known = Readonly<{ address: string; ssh: MachineFacts["ssh"] }>;

interface Target {
  readonly subject: string;
  /** Runs a script there as root. */
  run(script: string): Promise<Outcome>;
}

const agentFolder = "/var/lib/juju";
const atOnce = 8;
const answerMs = 60_000;
/** On a busy host `lxc` can miss its command's end and wait for ever, and it passes on any signal that it can catch. */
const lxcExec = "PATH=$PATH:/snap/bin timeout --verbose --foreground --signal=KILL 50 lxc exec";

export function highestListed(instances: readonly Instance[]): number {
  return instances.reduce((highest, { mark }) => Math.max(highest, Number(mark?.machine) || 0), 0);
}

/** `known` is what this client trusted before. */
export async function redirectAgents(request: RestoreJob, moved: Moved, known?: string): Promise<Unreached[]> {
  const { world, addresses } = moved;
  const { uuid, caCert } = world.controller;
  const isSameAuthority = known === caCert;
  if (known && !isSameAuthority)
    request.reporter.warn(
      'the backup has an earlier authority, which is back in use; to replace it, run "grigri rotate-ca"',
    );
  const remote = world.tables.clouds.all().filter(({ type }) => type !== "local");
  const targets = (await Promise.all(remote.map((row) => targetsOn(request, moved, row)))).flat();
  const news = addresses.length > 0 ? `the new address, ${addresses.join(" or ")}` : "the backup's authority";
  if (targets.length > 0) request.reporter.step(`Giving the agents ${news}`);
  const address = addresses.length > 0 && `echo ${shellWords([addresses.join(" ")])}`;
  const repairs = [
    address && `${address} | sudo tee ${agentFolder}/${addressesFile}`,
    !isSameAuthority && trustRepair(caCert),
  ];
  // This client may have missed a rotation, so the authority goes to whoever can be reached.
  const writes = [[printingOf(caCert), authoritiesFile], ...(address ? [[address, addressesFile]] : [])];
  const script = writes
    .map(([print, file]) => `${print} >${agentFolder}/${file} && sync ${agentFolder}/${file}`)
    .join(" && ");
  const repair = repairs.filter(Boolean).join("; ");
  const unreached = await redirect(targets, script, uuid);
  return repair ? unreached.map((each) => ({ ...each, repair })) : [];
}

async function redirect(
  targets: readonly Target[],
  script: string,
  controller: string,
): Promise<Omit<Unreached, "repair">[]> {
  // A host may have joined another controller since the backup.
  const guard = `grep -qsF ${shellWords([controller])} ${agentFolder}/seed.json || { echo "it has no agent of this controller"; exit 1; }`;
  const waiting = [...targets];
  const unreached: Omit<Unreached, "repair">[] = [];
  const lane = async (): Promise<void> => {
    for (let target = waiting.shift(); target; target = waiting.shift()) {
      const reason = await within(answerMs, target.run(`${guard}; ${script}`)).then(
        ({ code, output }) => (code === 0 ? undefined : output.trim() || `the command ended with status ${code}`),
        describeError,
      );
      if (reason) unreached.push({ subject: target.subject, reason });
    }
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return unreached;
}

/** The backup's machines in one place, and the instances that were made there since, so that they can be adopted. */
async function targetsOn({ files, scratch }: RestoreJob, { world, home }: Moved, row: CloudRow): Promise<Target[]> {
  const models = world.models().filter((model) => model.row.cloud === row.id);
  let cloud: Cloud | undefined;
  let listed: Instance[] = [];
  let isListed = false;
  try {
    const isHome = home && home.settings.identity === row.settings.identity;
    const { name, type, settings } = row;
    cloud = openCloud(isHome ? home : await reachPinned(files, { name, type, settings }, row.credential ?? undefined));
    listed = await cloud.list(world.controller.uuid);
    isListed = true;
  } catch {
    // SSH may still get in, and says why if it does not.
  }
  const ours = new Map(listed.filter(isOurs).map((instance) => [instance.name, instance]));
  const enter = async (name: string, script: string, known?: Known): Promise<Outcome> => {
    const instance = ours.get(name);
    if (instance && instance.state !== "running") throw new Error(`it is ${instance.state}`);
    if (instance && cloud?.hosting?.exec) return cloud.hosting.exec(instance, ["sh", "-c", script]);
    if (!instance && isListed) throw new Error("the cloud no longer lists it");
    const address = instance?.publicAddress ?? instance?.addresses[0] ?? known?.address;
    if (!address || !known?.ssh?.hostKeys.length) throw new Error("the backup has no SSH host key or address for it");
    return bySsh(scratch, name, { address, ...known.ssh }, script);
  };
  const onMachine = async (model: Model, id: string, script: string): Promise<Outcome> => {
    const machine = model.machines.need(id);
    const instance = model.attempts.first("machine", id)?.name ?? "";
    const [host, destination] = [hostOf(id), destinationOf(machine)];
    if (destination) return new UserSsh(destination).asRoot(script);
    if (host === undefined)
      return enter(instance, script, { address: publicAddressOf(model, machine), ssh: machine.facts?.ssh });
    return onMachine(model, host, `${lxcExec} ${shellWords([instance, "--", "sh", "-c", script])}`);
  };
  return models.flatMap((model) => {
    const of = `of model "${model.row.name}"`;
    const known = model.attempts.all().flatMap(({ name, machine: id, mark }): Target[] => {
      if (id === null || mark.role) return [];
      return [{ subject: `machine ${id} ${of} (${name})`, run: (script) => onMachine(model, id, script) }];
    });
    const since = [...ours.values()].flatMap(({ name, mark }): Target[] => {
      if (mark.role || mark.model !== model.row.uuid || model.attempts.get(name)) return [];
      return [{ subject: `instance ${name} ${of}`, run: (script) => enter(name, script) }];
    });
    return [...known, ...since];
  });
}

/** With the user's own keys, and trusting only the host keys that the machine's agent had reported. */
function bySsh(
  folder: string,
  name: string,
  { address, user, hostKeys }: Readonly<{ address: string; user: string; hostKeys: readonly string[] }>,
  script: string,
): Promise<Outcome> {
  const knownHosts = `known-${name}`;
  const keys = hostKeys.flatMap((line) => readKey(line)?.key ?? []);
  writeFileSync(join(folder, knownHosts), keys.map((key) => `${name} ${key}\n`).join(""));
  const settings = [`HostKeyAlias=${name}`, `UserKnownHostsFile=${knownHosts}`, "GlobalKnownHostsFile=/dev/null"];
  const trust = [...settings, "StrictHostKeyChecking=yes", `User=${user}`].flatMap((setting) => ["-o", setting]);
  return sshExec({ destination: address, trust, folder }, [
    ...(user === "root" ? [] : ["sudo", "-n"]),
    "sh",
    "-c",
    script,
  ]);
}
