/** Which of a deployed charm's files go when a source tree is laid over it. */
import type { Entry } from "./layout.ts";

/** `checksum` is a file's CRC-32. */
export type ListedEntry = Entry & { readonly checksum?: number | undefined };

type Paths = Readonly<{ has(path: string): boolean }>;

/** Whether a build may have added to it. */
export function isSourceTree(tree: Paths): boolean {
  return tree.has("layer.yaml") || tree.has("charmcraft.yaml") || !(tree.has("dispatch") || tree.has("hooks"));
}

/**
 * The deployed paths that the tree lacks because its author deleted them, and not because a build adds them.
 * `seen` are all that the tree has had while it was watched.
 */
export function deletedPaths(deployed: readonly string[], tree: Paths, seen: ReadonlySet<string>): string[] {
  // The layers of a reactive charm put files in any folder.
  const isLayered = tree.has("layer.yaml");
  const isSource = isSourceTree(tree);
  const isAuthors = (path: string): boolean => {
    const [top = ""] = path.split("/");
    if (seen.has(path) || ["config.yaml", "actions.yaml", "lxd-profile.yaml"].includes(path)) return true;
    if (isSource) return top === "src" && tree.has("src") && !isLayered;
    return !["venv", "dispatch", "manifest.yaml"].includes(top);
  };
  const absent = deployed.filter((path) => !tree.has(path));
  // A folder stays for as long as something that was built is in it.
  const holding = new Set(absent.filter((path) => !isAuthors(path)).flatMap(foldersAbove));
  return absent.filter((path) => isAuthors(path) && !holding.has(path));
}

export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
