/** The identity, the latest run and each task, in separate files so that a torn run record cannot cost the identity. */
import { ftruncateSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, readVersioned, writeDurably } from "../../host/files.ts";
import type { Identity, RunRecord, SavedState, TaskRecord } from "../ports.ts";
import { keepSpareRoom, withSpareRoom } from "./spare-room.ts";

const refillMs = 60_000;

export function savedFiles(folder: string): SavedState {
  const identityFile = join(folder, "identity.json");
  const runFile = join(folder, "run.jsonl");
  // Kept open and appended to: on ext4, replacing a file makes the hook wait for the disk.
  const runHandle = openSync(runFile, "a", 0o600);
  const tasks = join(folder, "tasks");
  mkdirSync(tasks, { recursive: true });
  // A draft that a kill has left. The identity itself is whole, or was never used.
  for (const name of readdirSync(folder)) if (/^identity\.json\.\d+\.tmp$/.test(name)) rmSync(join(folder, name));
  keepSpareRoom(folder);
  setInterval(() => keepSpareRoom(folder), refillMs).unref();
  const save = (path: string, value: object): void =>
    withSpareRoom(folder, () => writeDurably(path, JSON.stringify(value)));
  let currentRun: number | undefined;
  return {
    readIdentity: () => readVersioned<Identity>(identityFile, 1),
    writeIdentity: (identity) => save(identityFile, identity),
    readRun() {
      const record = (readIfPresent(runFile) ?? "").split("\n").map(parseRecord).findLast(Boolean);
      currentRun = record?.id;
      return record;
    },
    writeRun(record) {
      if (record.id !== currentRun) ftruncateSync(runHandle);
      currentRun = record.id;
      // The line break comes first, to end whatever a torn write left behind.
      withSpareRoom(folder, () => writeFileSync(runHandle, `\n${JSON.stringify(record)}`));
    },
    readTasks: () =>
      readdirSync(tasks).flatMap((name) => {
        if (name.endsWith(".json")) return readVersioned<TaskRecord>(join(tasks, name), 1) ?? [];
        // A draft or a script that a crash has left.
        rmSync(join(tasks, name));
        return [];
      }),
    writeTask: (record) => save(join(tasks, `${record.id}.json`), record),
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
