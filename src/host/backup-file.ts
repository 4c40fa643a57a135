/**
 * A backup on disk: a header line, the entries, and the SHA-256 of all that. With a passphrase the entries are sealed
 * by AES-256-GCM, which covers the header too, under a key from scrypt.
 */
import { createCipheriv, createDecipheriv, createHash, randomBytes, scryptSync } from "node:crypto";
import { createReadStream, renameSync, rmSync } from "node:fs";
import { open, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { describeError, GrigriError } from "../base/errors.ts";
import { damaged, type Piece, readEntries } from "./backup-entries.ts";
import { flush } from "./files.ts";
import { cannotRead } from "./text-file.ts";

const version = 1;
const header = /^grigri-backup (\d{1,9})(?: (?:plain|scrypt-aes-256-gcm ([0-9a-f]{32}))\n)?/;
const cipher = "aes-256-gcm";
const hashBytes = 32;
const authTagLength = 16;

/** The salt is new for each file, so its key is, and the nonce can come from the same derivation. */
function derive(passphrase: string, salt: string): [key: Buffer, nonce: Buffer] {
  const bytes = scryptSync(passphrase.normalize("NFC"), salt, 44, { N: 2 ** 16, r: 8, p: 1, maxmem: 2 ** 27 });
  return [bytes.subarray(0, 32), bytes.subarray(32)];
}

async function* sealed(entries: AsyncIterable<Uint8Array>, passphrase: string | undefined): AsyncGenerator<Uint8Array> {
  const salt = randomBytes(16).toString("hex");
  const head = Buffer.from(`grigri-backup ${version} ${passphrase ? `scrypt-aes-256-gcm ${salt}` : "plain"}\n`);
  yield head;
  if (!passphrase) return yield* entries;
  const sealer = createCipheriv(cipher, ...derive(passphrase, salt), { authTagLength }).setAAD(head);
  for await (const chunk of entries) yield sealer.update(chunk);
  yield Buffer.concat([sealer.final(), sealer.getAuthTag()]);
}

async function* hashed(content: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const hash = createHash("sha256");
  for await (const chunk of content) {
    hash.update(chunk);
    yield chunk;
  }
  yield hash.digest();
}

/** The file gets its name only once it is on disk and has been read back whole. Resolves to its size. */
export async function writeBackup(
  path: string,
  entries: AsyncIterable<Uint8Array>,
  passphrase?: string,
): Promise<number> {
  const draft = `${path}.${process.pid}.partial`;
  try {
    await writeFile(draft, hashed(sealed(entries, passphrase)), { mode: 0o600, flag: "wx" });
    flush(draft);
    const written = await BackupFile.open(draft);
    for await (const _ of await written.unlock(passphrase).then((read) => read()));
    renameSync(draft, path);
    flush(dirname(path));
    return written.size;
  } catch (cause) {
    rmSync(draft, { force: true });
    if (cause instanceof GrigriError) throw cause;
    const hint = "check that its folder exists, its permissions, and the disk's free space";
    throw new GrigriError("storage-failed", `cannot write ${path}`, { cause, detail: describeError(cause), hint });
  }
}

export class BackupFile {
  readonly path: string;
  readonly size: number;
  readonly sha256: string;
  readonly #head: Buffer;
  readonly #salt: string | undefined;
  readonly #tag: Buffer;

  /** Rejects unless it is a backup of a known format, with the right hash. */
  static async open(path: string): Promise<BackupFile> {
    const handle = await open(path).catch((cause) => Promise.reject(cannotRead(path, cause)));
    try {
      const read = async (length: number, position: number): Promise<Buffer> =>
        (await handle.read(Buffer.alloc(length), 0, length, position)).buffer;
      const { size } = await handle.stat();
      const [head, format, salt] = header.exec((await read(128, 0)).toString("latin1")) ?? [];
      if (!head) {
        throw new GrigriError("invalid", `${path} is not a grigri backup`, { hint: "give a file from create-backup" });
      }
      if (Number(format) > version) {
        throw new GrigriError("newer-format", `backup ${path} has format ${format}, newer than ${version}`, {
          hint: "a newer grigri wrote it; upgrade this one",
        });
      }
      const trailer = authTagLength + hashBytes;
      if (!head.endsWith("\n") || size <= head.length + trailer) throw damaged(path, "it is cut short");
      const end = await read(trailer, size - trailer);
      const hash = createHash("sha256");
      for await (const chunk of createReadStream(path, { end: size - hashBytes - 1 })) hash.update(chunk);
      if (!hash.digest().equals(end.subarray(authTagLength))) throw damaged(path, "its SHA-256 does not match");
      return new BackupFile(path, size, Buffer.from(head), salt, end);
    } catch (cause) {
      throw cause instanceof GrigriError ? cause : cannotRead(path, cause);
    } finally {
      await handle.close();
    }
  }

  private constructor(path: string, size: number, head: Buffer, salt: string | undefined, end: Buffer) {
    this.path = path;
    this.size = size;
    this.sha256 = end.toString("hex", authTagLength);
    this.#head = head;
    this.#salt = salt;
    this.#tag = end.subarray(0, authTagLength);
  }

  get isEncrypted(): boolean {
    return this.#salt !== undefined;
  }

  /** Proves the passphrase on the whole file, and resolves to a way to read its entries. */
  async unlock(passphrase = ""): Promise<() => AsyncGenerator<Piece>> {
    const secret = this.#salt === undefined ? undefined : derive(passphrase, this.#salt);
    if (secret) for await (const _ of this.#content(secret));
    return () => readEntries(this.#content(secret), this.path);
  }

  async *#content(secret: [Buffer, Buffer] | undefined): AsyncGenerator<Buffer> {
    const end = this.size - hashBytes - (secret ? authTagLength : 0) - 1;
    const body = createReadStream(this.path, { start: this.#head.length, end });
    if (!secret) return yield* body;
    const opener = createDecipheriv(cipher, ...secret, { authTagLength });
    opener.setAAD(this.#head).setAuthTag(this.#tag);
    for await (const chunk of body) yield opener.update(chunk);
    try {
      opener.final();
    } catch {
      throw new GrigriError("unauthorized", `cannot decrypt backup ${this.path}`, {
        hint: "the passphrase is wrong, or someone has altered the file",
      });
    }
  }
}
