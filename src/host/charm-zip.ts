/** Reads a zip whose paths, links and sizes have been checked. */
import { readFile, stat } from "node:fs/promises";
import yauzl from "yauzl";
import { describeError, GrigriError } from "../base/errors.ts";
import { quote } from "../charm/findings.ts";
import { Layout, layoutLimits } from "../charm/layout.ts";
import { errnoOf } from "./files.ts";
import { cannotRead, decodeText, maxTextBytes, tooLarge } from "./text-file.ts";

export interface Zip {
  readonly layout: Layout;
  /** A file's content. Fails, at the latest after the last chunk, if it is not what the archive's index says. */
  chunks(path: string): AsyncIterable<Buffer>;
  /** A file's CRC-32, from the index. */
  checksum(path: string): number | undefined;
  /** With links followed. Undefined if there is no such file. */
  text(path: string): Promise<string | undefined>;
}

const fileType = { mask: 0o170000, file: 0o100000, folder: 0o040000, link: 0o120000 } as const;

/** zlib has this only from Node 20.15, and the zip library does not check it. */
const crcTable = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

export function crc32(bytes: Uint8Array, previous: number): number {
  let crc = ~previous;
  for (let i = 0; i < bytes.length; i++) crc = (crc >>> 8) ^ (crcTable[(crc ^ (bytes[i] ?? 0)) & 0xff] ?? 0);
  return ~crc >>> 0;
}

function unreadable(name: string, cause: unknown): GrigriError {
  if (cause instanceof GrigriError || /^E[A-Z]+$/.test(errnoOf(cause) ?? "")) return cannotRead(name, cause);
  return new GrigriError("invalid", `cannot read ${name}: it is not a sound zip archive`, {
    cause,
    detail: describeError(cause),
    hint: "download or pack it again",
  });
}

async function* contentOf(zip: yauzl.ZipFile, entry: yauzl.Entry, name: string): AsyncGenerator<Buffer> {
  try {
    let crc = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      crc = crc32(chunk, crc);
      yield chunk;
    }
    if (crc !== entry.crc32) throw new Error(`wrong checksum for ${quote(entry.fileName)}`);
  } catch (error) {
    throw unreadable(name, error);
  }
}

async function collect(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

async function index(zip: yauzl.ZipFile, name: string): Promise<Zip> {
  const layout = new Layout(name);
  const files = new Map<string, yauzl.Entry>();
  layout.checkCount(zip.entryCount);
  for await (const entry of zip.eachEntry()) {
    const path = entry.fileName.replace(/^(\.\/)+/, "").replace(/\/$/, "");
    // An archive made on Windows has no modes.
    const mode = entry.externalFileAttributes >>> 16 || 0o644;
    const type = entry.fileName.endsWith("/") ? fileType.folder : mode & fileType.mask || fileType.file;
    if (type === fileType.folder) {
      if (path !== "") layout.add({ kind: "folder", path });
    } else if (type === fileType.file) {
      layout.add({ kind: "file", path, size: entry.uncompressedSize, mode: mode & 0o777 });
      files.set(path, entry);
    } else if (type === fileType.link && entry.uncompressedSize <= layoutLimits.pathLength) {
      layout.add({ kind: "link", path, target: (await collect(contentOf(zip, entry, name))).toString() });
    } else {
      throw layout.notAFile(path);
    }
  }
  layout.checkLinks();

  const chunks = (path: string): AsyncIterable<Buffer> => {
    const entry = files.get(path);
    if (!entry) throw new Error(`no file ${path} in ${name}`);
    return contentOf(zip, entry, name);
  };
  const text = async (path: string): Promise<string | undefined> => {
    const entry = layout.follow(path);
    if (entry?.kind !== "file") return undefined;
    if (entry.size > maxTextBytes) throw tooLarge(`${name}/${path}`, maxTextBytes);
    return decodeText(await collect(chunks(entry.path)), `${name}/${path}`);
  };
  return { layout, chunks, text, checksum: (path) => files.get(path)?.crc32 };
}

/** An index of thousands of files is read three times as fast from memory. */
const mostInMemory = 64 * 2 ** 20;

async function open(source: string | Buffer): Promise<yauzl.ZipFile> {
  const options = { lazyEntries: true, autoClose: false };
  if (typeof source !== "string") return yauzl.fromBufferPromise(source, options);
  const found = await stat(source);
  return found.isFile() && found.size <= mostInMemory
    ? open(await readFile(source))
    : yauzl.openPromise(source, options);
}

/** Opens a file or a buffer for the length of one job. `name` is for messages. */
export async function withZip<T>(source: string | Buffer, name: string, job: (zip: Zip) => Promise<T>): Promise<T> {
  const fail = (error: unknown): never => {
    throw unreadable(name, error);
  };
  const zip = await open(source).catch(fail);
  try {
    return await job(await index(zip, name).catch(fail));
  } finally {
    zip.close();
  }
}
