/**
 * What a hook tool and the agent say over the tool socket. A frame is a letter for its kind, a 4-byte big-endian length
 * and that much text. hook-tool.pl speaks the same.
 *
 *   tool:   c  the context id, the tool's name and its arguments, joined by NUL
 *   agent:  i  read standard input;  r  read this file;  w  write a file: its path, NUL, the text
 *   tool:   +  done, with what was read;  -  failed, with the reason
 *   agent:  o  standard output;  e  standard error;  x  exit with this status
 */
import type { Duplex } from "node:stream";
import { limits } from "../../protocol/wire.ts";

const headerBytes = 5;
/** A tool stops reading its input a little past the limit, so that it can be told what was wrong. */
const mostFrameBytes = 2 * limits.requestBytes;

export interface Frame {
  readonly kind: string;
  readonly body: Buffer;
}

export function frame(kind: string, text: string | Buffer): Buffer {
  const body = typeof text === "string" ? Buffer.from(text) : text;
  const header = Buffer.alloc(headerBytes, kind);
  header.writeUInt32BE(body.length, 1);
  return Buffer.concat([header, body]);
}

export function onFrames(socket: Duplex, handle: (frame: Frame) => void): void {
  let chunks: Buffer[] = [];
  let length = 0;
  let needed = headerBytes;
  socket.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    while (length >= needed && !socket.destroyed) {
      // Copying what is left after each frame would cost the square of a chunk that holds many.
      const bytes = (chunks.length === 1 && chunks[0]) || Buffer.concat(chunks);
      const end = headerBytes + bytes.readUInt32BE(1);
      if (end > mostFrameBytes) return void socket.destroy();
      needed = end;
      if (length < end) return;
      [chunks, length, needed] = [[bytes.subarray(end)], length - end, headerBytes];
      handle({ kind: bytes.toString("latin1", 0, 1), body: bytes.subarray(headerBytes, end) });
    }
  });
}
