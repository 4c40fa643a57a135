/** The identity, the latest run and each task, in separate files so that a torn run record cannot cost the identity. */
import { ftruncateSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, readVersioned, writeDurably } from "../../host/files.ts";
import type { Identity, RunRecord, SavedState, TaskRecord } from "../ports.ts";

export function savedFiles(folder: string): SavedState {
  const identityFile = join(folder, "identity.json");
  const runFile = join(folder, "run.jsonl");
  // Kept open and appended to: on ext4, replacing a file makes the hook wait for the disk.
  const runHandle = openSync(runFile, "a", 0o600);
  const tasks = join(folder, "tasks");
  mkdirSync(tasks, { recursive: true });
  let currentRun: number | undefined;
  return {
    readIdentity: () => readVersioned<Identity>(identityFile, 1),
    writeIdentity: (identity) => writeDurably(identityFile, JSON.stringify(identity)),
    readRun() {
      const record = (readIfPresent(runFile) ?? "").split("\n").map(parseRecord).findLast(Boolean);
      currentRun = record?.id;
      return record;
    },
    writeRun(record) {
      if (record.id !== currentRun) ftruncateSync(runHandle);
      currentRun = record.id;
      // The line break comes first, to end whatever a torn write left behind.
      writeFileSync(runHandle, `\n${JSON.stringify(record)}`);
    },
    readTasks: () =>
      readdirSync(tasks).flatMap((name) => {
        if (name.endsWith(".json")) return readVersioned<TaskRecord>(join(tasks, name), 1) ?? [];
        // A draft or a script that a crash has left.
        rmSync(join(tasks, name));
        return [];
      }),
    writeTask: (record) => writeDurably(join(tasks, `${record.id}.json`), JSON.stringify(record)),
    dropTask: (id) => rmSync(join(tasks, `${id}.json`), { force: true }),
  };
}

function parseRecord(line: string): RunRecord | undefined {
  try {
    const record = JSON.parse(line);
    return record.version === 1 ? record : undefined;
  } catch {
    return undefined;
  }
}
