/** Apart from the other fixtures, since the fuzzer runs without the test runner. */
import { buffer } from "node:stream/consumers";
import yazl from "yazl";

/** Takes `[name, file]` pairs, with files as in `folderOf`. */
export function zipOf(entries, compress = false) {
  const zip = new yazl.ZipFile();
  for (const [name, file] of entries) {
    const isLink = typeof file === "object" && "link" in file;
    const content = Buffer.from(isLink ? file.link : (file.text ?? file));
    zip.addBuffer(content, name, { mode: isLink ? 0o120777 : (file.mode ?? 0o100644), compress, mtime: new Date(0) });
  }
  zip.end();
  return buffer(zip.outputStream);
}
