/** A note in a server's metadata: compressed, and cut into values that fit, under a head that counts them. Pure. */
import { deflateSync, inflateSync } from "node:zlib";
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import { longestValue } from "../mark-text.ts";
import { keys } from "./marks.ts";

/** The stock quota is 128 items a server, and `resource-tags` needs some. */
const mostChunks = 96;
const longestNote = 2 ** 20;

export function writeNote(note: string): Strings {
  const packed = deflateSync(note, { level: 9 }).toString("base64");
  const chunks = packed.match(new RegExp(`.{1,${longestValue}}`, "g")) ?? [];
  if (chunks.length > mostChunks || Buffer.byteLength(note) > longestNote) {
    throw new GrigriError("cloud-refused", "the controller's note does not fit in its server's metadata", {
      detail: `compressed, it has ${packed.length} characters, and ${mostChunks * longestValue} fit`,
      hint: "keep only the authorities that each cloud needs in its ca-certificates",
    });
  }
  return {
    [keys.note]: `version=1 chunks=${chunks.length}`,
    ...Object.fromEntries(chunks.map((chunk, index) => [`${keys.note}-${index}`, chunk])),
  };
}

/** Undefined if there is none, or someone has changed it, which zlib's checksum shows. */
export function readNote(metadata: Strings): string | undefined {
  const count = /^version=1 chunks=(\d{1,3})$/.exec(metadata[keys.note] ?? "")?.[1];
  if (count === undefined) return undefined;
  const packed = Array.from({ length: Number(count) }, (_, index) => metadata[`${keys.note}-${index}`]).join("");
  try {
    return inflateSync(Buffer.from(packed, "base64"), { maxOutputLength: longestNote }).toString();
  } catch {
    return undefined;
  }
}
