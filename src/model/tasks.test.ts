import { expect, test } from "vitest";
import { taskLimits } from "../base/tasks.ts";
import { Scene } from "../plan/scene.fixture.ts";
import { addOperation, endTask, logInTask } from "./tasks.ts";

const wanted = { action: "a", params: {}, parallel: true, executionGroup: "", local: null };

function queue(scene, { results, machine = "0" } = {}) {
  const { model } = scene;
  return scene.change((at) => {
    const { id } = addOperation(model, wanted, [{ machine, unit: null }], at);
    logInTask(model, { task: id + 1, line: 0, time: 0, message: "" });
    if (results) endTask(model, model.tasks.need(id + 1), { status: "completed", message: "", results }, at);
    return id;
  });
}

test.each([
  { limit: "count", results: {}, added: taskLimits.operations + 5, kept: taskLimits.operations },
  { limit: "size", results: { stdout: "x".repeat(2 ** 22) }, added: 20, kept: 17 },
])("past the limit on $limit, the oldest operations go, but not an unfinished one", ({ results, added, kept }) => {
  const scene = new Scene();
  const unfinished = queue(scene);
  const ids = Array.from({ length: added }, () => queue(scene, { results }));
  const { operations, tasks, taskLogs } = scene.model;
  expect(operations.all().map(({ id }) => id)).toEqual([unfinished, ...ids.slice(1 - kept)]);
  expect([tasks.size, taskLogs.size]).toEqual([kept, kept]);
});

test("a task keeps the newest lines of its log, each once", () => {
  const scene = new Scene();
  const task = queue(scene) + 1;
  scene.change(() => {
    for (let line = 1; line <= taskLimits.logLines; line++)
      for (const message of ["first", "repeat"]) logInTask(scene.model, { task, line, time: 0, message });
  });
  const lines = scene.model.taskLogs.where("task", task);
  expect([lines.length, lines[0].line, lines.at(-1).message]).toEqual([taskLimits.logLines, 1, "first"]);
});

test("a machine takes only so many unfinished tasks", () => {
  const scene = new Scene();
  for (let added = 0; added < taskLimits.unfinishedPerMachine; added++) queue(scene);
  expect(() => queue(scene)).toThrow("machine 0 already has 100 unfinished tasks");
  expect(queue(scene, { machine: "1" })).toBe(2 * taskLimits.unfinishedPerMachine + 1);
});

test("an operation with many targets drops the output that would not fit", () => {
  const scene = new Scene();
  const { model } = scene;
  const targets = Array.from({ length: 17 }, (_, id) => ({ machine: String(id), unit: null }));
  const results = { stdout: "x".repeat(2 ** 22), "return-code": 3 };
  scene.change((at) => {
    addOperation(model, wanted, targets, at);
    for (const task of model.tasks.all()) endTask(model, task, { status: "completed", message: "", results }, at);
  });
  expect(model.operations.need(1).size).toBeLessThan(taskLimits.keptCharacters);
  expect(model.tasks.need(18).results).toEqual({ "return-code": 3, stderr: expect.stringContaining("at most 64 MiB") });
});
