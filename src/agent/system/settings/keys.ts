/** The model's keys in `authorized_keys`. Ours are known by their comment, and every other line stays as it is. */
import {
  closeSync,
  constants,
  existsSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  lchownSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { formatKey, readKey } from "../../../base/authorized-keys.ts";
import { errnoOf, readIfPresent } from "../../../host/files.ts";

const ours = "grigri:";
const { O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;

type Account = Readonly<{ name: string; home: string; uid: number; gid: number }>;

/** The first gets the keys: `ubuntu`, as in Juju, or root on a machine without that user. */
export function keyAccounts(root: string): Account[] {
  const users = (readIfPresent(join(root, "etc/passwd")) ?? "").split("\n").map((line) => line.split(":"));
  return ["ubuntu", "root"].flatMap((name): Account[] => {
    const [, , uid, gid, , home] = users.find(([user]) => user === name) ?? [];
    return home && existsSync(join(root, home))
      ? [{ name, home: join(root, home), uid: Number(uid), gid: Number(gid) }]
      : [];
  });
}

export function writeKeys(root: string, keys: readonly string[]): void {
  const accounts = keyAccounts(root);
  if (accounts.length === 0 && keys.length > 0) throw new Error("neither ubuntu nor root has a home folder");
  const lines = keys
    .flatMap((line) => readKey(line) ?? [])
    .map((key) => formatKey({ ...key, comment: ours + key.comment }));
  for (const [index, account] of accounts.entries()) update(account, index === 0 ? lines : []);
}

function update(account: Account, lines: readonly string[]): void {
  const path = join(account.home, ".ssh");
  if (lines.length > 0 && mkdirSync(path, { recursive: true, mode: 0o700 })) lchownSync(path, account.uid, account.gid);
  let folder: number | undefined;
  try {
    // The folder is its user's, and this is root: no link of theirs is followed, now or between two steps.
    folder = openSync(path, O_DIRECTORY | O_NOFOLLOW);
    rewrite(`/proc/self/fd/${folder}/authorized_keys`, account, lines);
  } catch (error) {
    const errno = errnoOf(error) ?? "";
    const isLink = ["ELOOP", "ENOTDIR"].includes(errno);
    if (lines.length === 0 && (isLink || errno === "ENOENT")) return;
    throw new Error(
      `${path}/authorized_keys: ${isLink ? "it or its folder is a link" : errno || (error as Error).message}`,
    );
  } finally {
    if (folder !== undefined) closeSync(folder);
  }
}

function rewrite(file: string, { uid, gid }: Account, lines: readonly string[]): void {
  const held = readPlainFile(file).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const bytes = (line: string): Buffer => Buffer.from(line.replace(/\n?$/, "\n"), "latin1");
  const isOurs = (line: Buffer): boolean => readKey(line.toString())?.comment.startsWith(ours) ?? false;
  const wanted = Buffer.from(lines.map((line) => `${line}\n`).join(""));
  if (Buffer.concat(held.map(bytes).filter(isOurs)).equals(wanted)) return;
  const text = Buffer.concat([...held.map(bytes).filter((line) => !isOurs(line)), wanted]);
  if (text.length === 0) return void rmSync(file);
  const draft = `${file}.grigri`;
  rmSync(draft, { force: true });
  const handle = openSync(draft, "wx", 0o600);
  try {
    writeFileSync(handle, text);
    fchownSync(handle, uid, gid);
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
  renameSync(draft, file);
}

/** One character a byte, so that others' lines survive in any encoding. */
function readPlainFile(file: string): string {
  let handle: number | undefined;
  try {
    handle = openSync(file, O_NOFOLLOW | O_NONBLOCK);
    if (!fstatSync(handle).isFile()) throw new Error("it is not a file");
    return readFileSync(handle, "latin1");
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return "";
    throw error;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}
