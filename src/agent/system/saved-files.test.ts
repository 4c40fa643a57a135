import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { savedFiles } from "./saved-files.ts";

/** After `left` more calls the process is dead: a write lands in part, and nothing else happens. */
const life = vi.hoisted(() => ({ left: Number.POSITIVE_INFINITY }));

vi.mock("node:fs", async (original) => {
  const real = await original();
  const mortal =
    (name) =>
    (...args) => {
      if (life.left-- > 0) return real[name](...args);
      if (life.left === -1 && name === "writeFileSync") real.writeFileSync(args[0], args[1].slice(0, 9));
      throw new Error("killed");
    };
  const writes = ["writeFileSync", "renameSync", "fsyncSync", "ftruncateSync", "rmSync"];
  return { ...real, ...Object.fromEntries(writes.map((name) => [name, mortal(name)])) };
});

test("an agent that is killed at any write keeps its identity, and can read all that it left", () => {
  const root = fs.mkdtempSync(join(tmpdir(), "agent-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const identity = { version: 1, attempt: "a", credential: "c", epoch: 0 };
  let [kills, survived] = [0, false];
  for (; !survived; kills++) {
    const folder = join(root, `${kills}`);
    fs.mkdirSync(folder);
    const saved = savedFiles(folder);
    saved.writeIdentity(identity);
    life.left = kills;
    try {
      saved.writeIdentity({ ...identity, epoch: 1 });
      saved.writeRun({ version: 1, id: 1, processes: "p" });
      saved.writeTask({ version: 1, id: 2, processes: "p" });
      saved.dropTask(2);
      survived = true;
    } catch (error) {
      expect(error.message).toBe("killed");
    }
    life.left = Number.POSITIVE_INFINITY;
    const next = savedFiles(folder);
    expect(next.readIdentity()).toMatchObject({ attempt: "a", credential: "c" });
    expect([undefined, 1]).toContain(next.readRun()?.id);
    expect(next.readTasks().length).toBeLessThan(2);
    expect(fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  }
  expect(kills).toBeGreaterThan(10);
});
