import { expect, test } from "vitest";
import { taskLimits } from "../../base/tasks.ts";
import { TaskOutput } from "./task-output.ts";

const nearlyFull = "x".repeat(taskLimits.outputBytes - 1);

test.each([
  { name: "nothing", chunks: [], kept: {} },
  { name: "a character split over chunks", chunks: [[0xc3], [0xa9, 13, 10]], kept: { out: "é\r\n" } },
  { name: "bytes that are not text", chunks: [[0xff]], kept: { out: "/w==", "out-encoding": "base64" } },
  {
    name: "text cut inside a character",
    chunks: [nearlyFull, "é"],
    kept: { out: `${nearlyFull}\n[cut after 1 MiB]\n` },
  },
])("keeps $name", ({ chunks, kept }) => {
  const output = new TaskOutput();
  for (const chunk of chunks) output.push(Buffer.from(chunk));
  expect(output.end("out")).toEqual(kept);
});
