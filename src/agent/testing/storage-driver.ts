/** Makes one call on a real machine's storage, as an agent that has only just started would, and prints how it went. */
import { GrigriError } from "../../base/errors.ts";
import type { Note } from "../ports.ts";
import { SystemStorage } from "../system/storage/system-storage.ts";

const { places, call, subject, lazily, patienceMs } = JSON.parse(process.argv[2] ?? "");
const storage = new SystemStorage(places, ["/node", "/agent.mjs"], { hook: patienceMs, boot: 0 });
const note: Note = (level, message) => console.error(`${level} ${message}`);
const calls: Record<string, () => Promise<unknown>> = {
  prepare: () => storage.prepare(subject, { note, signal: new AbortController().signal }),
  release: () => storage.release(subject, { note, lazily }),
  discard: () => storage.discard(subject),
  keepOnly: () => storage.keepOnly(subject, note),
  restore: () => storage.restore(note),
};
try {
  console.log(JSON.stringify({ value: await calls[call]?.() }));
} catch (error) {
  if (!(error instanceof GrigriError)) throw error;
  console.log(JSON.stringify({ error: error.detail, hint: error.hint }));
}
