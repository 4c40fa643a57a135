/** What an editor can do to a script that stops Linux from running it. */

/** Enough for the first line, as the kernel reads it. */
export const scriptStartBytes = 256;

/** The file that the `dispatch` of a charm written with ops runs. */
export const opsEntry = "src/charm.py";

/** Follows the file's name in a message. `start` is the file's first bytes. */
export function scriptFault(start: Uint8Array): string | undefined {
  const text = String.fromCharCode(...start.subarray(0, scriptStartBytes));
  if (/^(\xff\xfe|\xfe\xff|#\0!\0|\0#\0!)/.test(text)) return "is UTF-16 text; save it as UTF-8 with LF line ends";
  if (text.startsWith("\xef\xbb\xbf"))
    return "starts with a byte-order mark (BOM); save it with LF line ends and no BOM";
  // A compiled program has a zero byte before any carriage return.
  if (/^[^\0\n]*\r\n/.test(text)) return "has Windows (CRLF) line ends; convert them to LF";
  return /^#![^\0\n]*\r/.test(text) ? "has CR line ends; convert them to LF" : undefined;
}
