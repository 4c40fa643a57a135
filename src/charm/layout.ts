/** The rules that make a charm's tree of files safe to write out, checked before any of it is written. */
import { GrigriError } from "../base/errors.ts";
import { quote } from "./findings.ts";
import { opsEntry } from "./scripts.ts";

export const layoutLimits = {
  entries: 50_000,
  unpackedBytes: 2 * 2 ** 30,
  pathLength: 1024,
  /** Linux's own limit for the links followed in one path. */
  linkHops: 40,
  /** The paths that all its links lead through, added up. Links through links could otherwise take hours to follow. */
  walkedCharacters: 2 ** 27,
} as const;
/** What each name in a path counts for, besides the path so far. */
const stepWeight = 32;

/** `path` is relative, with `/` between names. */
export type Entry =
  | { readonly kind: "folder"; readonly path: string }
  | { readonly kind: "file"; readonly path: string; readonly size: number; readonly mode: number }
  | { readonly kind: "link"; readonly path: string; readonly target: string };

export class Layout {
  /** By path. A folder comes before what is in it, even if it was never added itself. */
  readonly entries = new Map<string, Entry>();
  private bytes = 0;
  private walked = 0;
  private readonly name: string;

  /** `name` is the folder or archive, for messages. */
  constructor(name: string) {
    this.name = name;
  }

  add(entry: Entry): void {
    const { path } = entry;
    const names = path.split("/");
    if (path.length > layoutLimits.pathLength || /[\0\\]/.test(path) || names.some((name) => /^\.{0,2}$/.test(name))) {
      const rule = `use a relative path of at most ${layoutLimits.pathLength} characters, with no ".." or backslash`;
      throw this.refusal(`${quote(path)} is not a safe path`, rule);
    }
    const parent = names.slice(0, -1).join("/");
    if (parent !== "" && !this.entries.has(parent)) this.add({ kind: "folder", path: parent });
    if (parent !== "" && this.entries.get(parent)?.kind !== "folder") {
      throw this.refusal(`${quote(path)} is inside a link or a file`, "pack the charm again");
    }
    const earlier = this.entries.get(path);
    if (earlier && (earlier.kind !== "folder" || entry.kind !== "folder")) {
      throw this.refusal(`${quote(path)} is there twice`, "pack the charm again");
    }
    this.entries.set(path, entry);
    this.bytes += entry.kind === "file" ? entry.size : 0;
    this.checkCount(this.entries.size);
    if (this.bytes > layoutLimits.unpackedBytes) throw this.excess(`${layoutLimits.unpackedBytes / 2 ** 30} GiB`);
  }

  checkCount(entries: number): void {
    if (entries > layoutLimits.entries) throw this.excess(`${layoutLimits.entries} files and folders`);
  }

  notAFile(path: string): GrigriError {
    return this.refusal(`${quote(path)} is not a file, a folder or a link`, "remove it, or list it in .jujuignore");
  }

  /** Call once all entries are in: where a link leads depends on the other links. */
  checkLinks(): void {
    this.walked = 0;
    for (const entry of this.entries.values()) {
      if (entry.kind === "link") this.follow(entry.path);
      if (this.walked > layoutLimits.walkedCharacters)
        throw this.refusal("its links take too long to follow", "point each link straight at its target");
    }
  }

  /** Where a path leads, walking it as the kernel would. Undefined if nothing is there. */
  follow(path: string): Entry | undefined {
    const ahead = path.split("/").reverse();
    const leaves = (): GrigriError =>
      this.refusal(`link ${quote(path)} leads outside the charm`, "put a copy of its target in its place");
    let here = "";
    let hops = 0;
    for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
      this.walked += here.length + stepWeight;
      if (name === "" || name === ".") continue;
      if (name === "..") {
        if (here === "") throw leaves();
        here = here.slice(0, Math.max(0, here.lastIndexOf("/")));
        continue;
      }
      const next: string = here === "" ? name : `${here}/${name}`;
      const entry = this.entries.get(next);
      if (entry?.kind !== "link") here = next;
      else if (!/^[^/\0][^\0]*$/.test(entry.target)) throw leaves();
      else if (++hops > layoutLimits.linkHops) throw this.refusal(`link ${quote(path)} loops`, "point it at a file");
      else ahead.push(...entry.target.split("/").reverse());
    }
    return this.entries.get(here);
  }

  /** The files that an agent or ops' `dispatch` runs, with links followed. */
  programs(): Set<string> {
    const named = [...this.entries.keys()].filter(
      (path) => path === opsEntry || /^(dispatch|(hooks|actions)\/[^/]+)$/.test(path),
    );
    return new Set(
      named.map((path) => this.follow(path)).flatMap((entry) => (entry?.kind === "file" ? entry.path : [])),
    );
  }

  private refusal(reason: string, hint: string): GrigriError {
    return new GrigriError("invalid", `cannot read ${this.name}: ${reason}`, { hint });
  }

  private excess(limit: string): GrigriError {
    return new GrigriError("too-large", `cannot read ${this.name}: it holds more than ${limit}`, {
      hint: "list what the charm does not need in its .jujuignore",
    });
  }
}
