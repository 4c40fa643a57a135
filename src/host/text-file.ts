/** Reads the files that users write, however their editor saved them. */
import { closeSync, openSync, readSync } from "node:fs";
import { describeError, GrigriError } from "../base/errors.ts";
import { errnoOf } from "./files.ts";

export const maxTextBytes = 4 * 2 ** 20;

export function cannotRead(path: string, cause: unknown): GrigriError {
  if (cause instanceof GrigriError) return cause;
  const failure = (code: "not-found" | "invalid", reason: string, hint: string): GrigriError =>
    new GrigriError(code, `cannot read ${path}: ${reason}`, { cause, hint });
  switch (errnoOf(cause)) {
    case "ENOENT":
    case "ENOTDIR":
      return failure("not-found", "no such file or folder", "check the path");
    case "EISDIR":
      return failure("invalid", "it is a folder", "name a file");
    case "EACCES":
    case "EPERM":
      return failure("invalid", "permission denied", "check the permissions of the file and its folders");
    default:
      return failure("invalid", describeError(cause), "check the path");
  }
}

export function tooLarge(name: string, limit: number, hint = "make it smaller"): GrigriError {
  return new GrigriError("too-large", `cannot read ${name}: it is larger than ${limit / 2 ** 20} MiB`, { hint });
}

/** Counts as it reads, because a pipe or a device has no size to check first. */
export function readSmallFile(path: string): Buffer {
  let handle: number | undefined;
  try {
    handle = openSync(path, "r");
    const buffer = Buffer.allocUnsafe(maxTextBytes + 1);
    let length = 0;
    while (length <= maxTextBytes) {
      const added = readSync(handle, buffer, length, buffer.length - length, null);
      if (added === 0) return Buffer.from(buffer.subarray(0, length));
      length += added;
    }
    throw tooLarge(path, maxTextBytes);
  } catch (error) {
    throw cannotRead(path, error);
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

/** Without a byte-order mark, UTF-16 shows by the zero byte in an ASCII first character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || first === 0 ? "utf-16be" : "utf-8";
}

/** UTF-8 or UTF-16, with the byte-order mark dropped and each line ending in LF. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const encoding = encodingOf(bytes);
  const refuse = (goodPart: string): GrigriError => {
    const lines = goodPart.split("\n");
    const at = `${name}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
    const problem = { at, message: "this is not UTF-8 or UTF-16 text", hint: "save the file as UTF-8" };
    return new GrigriError("invalid", `cannot read ${name}`, { problems: [problem] });
  };
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw refuse(new TextDecoder(encoding).decode(bytes).split("\uFFFD", 1).join(""));
  }
  if (text.includes("\0")) throw refuse(text.slice(0, text.indexOf("\0")));
  return text.replaceAll(/\r\n?/g, "\n");
}

export function readTextFile(path: string): string {
  return decodeText(readSmallFile(path), path);
}
