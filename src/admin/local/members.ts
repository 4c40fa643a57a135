/** The further daemons of a local controller. Each has a folder in `members/`, and they share all else. */
import { copyFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { GrigriError } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import type { ClientFiles } from "../../client/files.ts";
import { ControllerFolder } from "../../host/controller-folder.ts";
import { flush } from "../../host/files.ts";
import { Releases } from "../../host/upgrade-releases.ts";
import { withStore } from "../database.ts";
import type { KeptController } from "../folder.ts";
import { parseListenAddress } from "../listen-address.ts";
import type { Reporter } from "../reporter.ts";
import { ensureDaemon, withOneStopped } from "./daemon.ts";
import { refreshAddresses, servingPort } from "./folder.ts";
import { withLocal } from "./running.ts";

export interface Resizing {
  readonly files: ClientFiles;
  readonly name: string;
  readonly count: number;
  /** For each new member, the address at which it listens besides loopback. */
  readonly to: readonly string[];
  readonly reporter: Reporter;
}

/** Leaves that many daemons running. Those that are down are the first to go, and the first daemon never does. */
export function resizeLocal({ files, name, count: wanted, to, reporter }: Resizing): Promise<void> {
  const addresses = to.map((address) => parseListenAddress(address, reporter));
  return withLocal(files, name, reporter, async (local) => {
    const { folder } = local;
    const present = folder.allMembers();
    const missing = Math.max(0, wanted - present.length);
    if (to.length > missing)
      throw new GrigriError("invalid", `--to names ${count(to.length, "place")} for ${count(missing, "new member")}`);
    const isUp = (member: ControllerFolder): number => Number(servingPort(member) !== undefined);
    const further = present.slice(1).sort((a, b) => isUp(b) - isUp(a));
    for (const member of further.slice(wanted - 1)) await removeMember(local, member, reporter);
    const last = Number(present.at(-1)?.memberName());
    for (let index = 0; index < missing; index++) {
      reporter.step(`Adding member ${last + index + 1}`);
      addMember(folder, folder.member(String(last + index + 1)), addresses[index]);
    }
    refreshAddresses(files, name, await ensureDaemon(folder, reporter));
  });
}

/** The folder appears whole, or not at all. */
function addMember(home: ControllerFolder, member: ControllerFolder, listenAddress: string | undefined): void {
  const draft = new ControllerFolder(`${member.root}.new`);
  rmSync(draft.root, { recursive: true, force: true });
  mkdirSync(draft.root, { recursive: true, mode: 0o700 });
  copyFileSync(home.path("certificates"), draft.path("certificates"));
  flush(draft.path("certificates"));
  draft.saveMemberFile({ listenAddress });
  // The controller's release, which need not be this client's.
  const [from, to] = [new Releases(home), new Releases(draft)];
  const current = from.record()?.current;
  if (current && existsSync(from.path(current, "controller"))) {
    const read = (program: "controller" | "agent"): string => readFileSync(from.path(current, program), "utf8");
    to.add(current.version, { controller: read("controller"), agent: read("agent") });
    to.save({ current });
  }
  renameSync(draft.root, member.root);
  flush(home.path("members"));
}

function removeMember(local: KeptController, member: ControllerFolder, reporter: Reporter): Promise<void> {
  reporter.step(`Removing member ${member.memberName()}`);
  return withOneStopped(member, reporter, async () => {
    const id = member.memberFile()?.id;
    if (id) await withStore(local.folder.databaseUrl() ?? "", local.manifest.uuid, (store) => store.retire(id));
    for (const path of [member.path("socket"), member.root]) rmSync(path, { recursive: true, force: true });
  });
}
