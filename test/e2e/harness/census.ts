/** Finds what a data folder has put on this host. It asks the kernel, never grigri's own records. Linux only. */
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { identify, isRunning, type ProcessId } from "../../../src/host/processes.ts";

export interface HostProcess extends ProcessId {
  readonly parent: number;
  readonly argv: readonly string[];
}

const cgroupRoots = ["/sys/fs/cgroup", "/sys/fs/cgroup/unified"];
const namespaceKinds = ["net", "mnt", "pid", "uts", "ipc", "cgroup"];

/** A process may end while it is being read, and another user's is closed to us. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

const text = (pid: number, file: string): string => orEmpty(() => readFileSync(`/proc/${pid}/${file}`, "utf8"));
const link = (pid: number, file: string): string => orEmpty(() => readlinkSync(`/proc/${pid}/${file}`));
const topCgroup = (pid: number): string => /^0::\/([^/\n]*)/m.exec(text(pid, "cgroup"))?.[1] ?? "";

function everyProcess(): HostProcess[] {
  return readdirSync("/proc").flatMap((name) => {
    const id = /^\d+$/.test(name) ? identify(Number(name)) : undefined;
    if (!id) return [];
    const parent = Number(/^PPid:\s*(\d+)/m.exec(text(id.pid, "status"))?.[1]);
    return [{ ...id, parent, argv: text(id.pid, "cmdline").split("\0").slice(0, -1) }];
  });
}

/** Those that are chosen, and their descendants. */
export function families(isChosen: (each: HostProcess) => boolean): HostProcess[] {
  const all = everyProcess();
  const found = new Map(all.filter(isChosen).map((each) => [each.pid, each]));
  for (let known = 0; known !== found.size; ) {
    known = found.size;
    for (const each of all) if (found.has(each.parent)) found.set(each.pid, each);
  }
  return [...found.values()];
}

export class Census {
  readonly #folder: string;
  readonly #seen = new Map<number, HostProcess>();
  readonly #cgroups = new Set<string>();
  readonly #namespaces = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Those that point into the folder, their descendants, and any found before. Remembers what they hold. */
  processes(): HostProcess[] {
    const ours = families((each) => this.#isOurs(each));
    for (const each of ours) this.#remember(each);
    return ours;
  }

  /** One line for each process, mount, namespace and cgroup. Without a process, only a mount can hold a namespace. */
  leftovers(): string[] {
    const held = [this.#folder, ...this.#namespaces];
    const mounts = text(process.pid, "mountinfo").split("\n");
    const cgroups = cgroupRoots.flatMap((root) => [...this.#cgroups].map((name) => `${root}/${name}`));
    return [
      ...this.processes().map(({ pid, argv }) => `process ${pid} ${argv.join(" ")}`),
      ...mounts.filter((line) => held.some((each) => line.includes(each))).map((line) => `mount ${line}`),
      ...cgroups.filter((path) => existsSync(path)).map((path) => `cgroup ${path}`),
    ];
  }

  #isOurs({ pid, birth }: HostProcess): boolean {
    if (this.#seen.get(pid)?.birth === birth || this.#cgroups.has(topCgroup(pid))) return true;
    const traces = [text(pid, "cmdline"), text(pid, "environ"), link(pid, "cwd"), link(pid, "fd/1")];
    return traces.some((trace) => trace.includes(`${this.#folder}/`));
  }

  #remember(each: HostProcess): void {
    const cgroup = topCgroup(each.pid);
    const namespaces = namespaceKinds.map((kind) => [link(each.pid, `ns/${kind}`), link(process.pid, `ns/${kind}`)]);
    if (!isRunning(each)) return;
    this.#seen.set(each.pid, each);
    if (cgroup && cgroup !== topCgroup(process.pid)) this.#cgroups.add(cgroup);
    for (const [its, mine] of namespaces) if (its && its !== mine) this.#namespaces.add(its);
  }
}
