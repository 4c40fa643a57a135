/** Which of a machine's LXDs holds its containers, if it has any. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readVersioned, writeDurably } from "../../../host/files.ts";
import type { Layout } from "../layout.ts";

export type Lxd = Readonly<{ kind: string; socket: string /** The command that starts it. */; start: string }>;
type Choice = Readonly<{ version: 1; kind: string }>;

const homes = [
  { kind: "snap", folder: "var/snap/lxd/common/lxd", start: "snap start lxd" },
  { kind: "package", folder: "var/lib/lxd", start: "systemctl restart lxd.socket lxd" },
];

/** One that is stopped has no socket, and is known by its database. Its containers must not count as gone. */
function present({ root }: Layout): Lxd[] {
  const having = (file: string): typeof homes => homes.filter(({ folder }) => existsSync(join(root, folder, file)));
  return [...having("database"), ...having("unix.socket")].map(({ kind, folder, start }) => ({
    kind,
    socket: join(root, folder, "unix.socket"),
    start,
  }));
}

function choiceFile(layout: Layout): string {
  return join(layout.own, "lxd.json");
}

export function findLxd(layout: Layout): Lxd | undefined {
  const chosen = readVersioned<Choice>(choiceFile(layout), 1);
  return present(layout).find(({ kind }) => !chosen || kind === chosen.kind);
}

/** Comes before the first container. A second LXD, installed later, would otherwise answer with an empty list. */
export function chooseLxd(layout: Layout): Lxd | undefined {
  const lxd = findLxd(layout) ?? present(layout)[0];
  if (lxd) writeDurably(choiceFile(layout), JSON.stringify({ version: 1, kind: lxd.kind } satisfies Choice));
  return lxd;
}
