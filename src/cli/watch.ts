/** `status --watch`: redrawn in place on a terminal, and otherwise printed again whenever it differs. */
import { same } from "../base/records.ts";
import type { Connection } from "../client/connection.ts";
import { follow } from "../client/follow.ts";
import type { StreamParams } from "../protocol/operations.ts";
import type { StatusReport } from "../protocol/status.ts";
import { noteReconnecting } from "./session.ts";
import { canRedraw, keepBelowMessages, print } from "./terminal.ts";

interface Watch {
  readonly render: (report: StatusReport) => Promise<string>;
  readonly format: "tabular" | "json" | "yaml";
  readonly intervalMs: number;
}

const separators = { tabular: "\n", json: "", yaml: "---\n" };

async function inPlace(): Promise<(frame: string) => void> {
  const { createLogUpdate } = await import("log-update");
  const update = createLogUpdate(process.stdout, { showCursor: true });
  let latest = "";
  const draw = (): void => {
    // Left to itself, log-update drops the first lines of a tall frame, and those matter most.
    const lines = latest.trimEnd().split("\n");
    const room = Math.max(2, (process.stdout.rows || Number.POSITIVE_INFINITY) - 2);
    if (lines.length > room) lines.splice(room - 1, lines.length, `... ${lines.length - room + 1} more lines`);
    update(lines.join("\n"));
  };
  keepBelowMessages({ clear: update.clear, draw });
  return (frame) => {
    latest = frame;
    draw();
  };
}

export async function watchStatus(
  connection: Connection,
  params: StreamParams<"watch-status">,
  { render, format, intervalMs }: Watch,
): Promise<void> {
  const append = (frame: string): Promise<void> => print(frame + separators[format]);
  const show = format === "tabular" && canRedraw(process.stdout) ? await inPlace() : append;
  const withoutTime = (report: StatusReport): object => ({
    ...report.status,
    controller: null,
    rows: report.relations,
  });
  let latest: StatusReport | undefined;
  let shown: StatusReport | undefined;
  let busy = false;
  // The stream is read at its own pace, and only the newest report is drawn once the interval is up.
  const flush = async (): Promise<void> => {
    if (busy || !latest || latest === shown) return;
    [busy, shown] = [true, latest];
    await show(await render(latest));
    setTimeout(() => {
      busy = false;
      void flush();
    }, intervalMs).unref();
  };
  for await (const report of follow(connection, "watch-status", () => params, { onLost: noteReconnecting })) {
    if (latest && same(withoutTime(latest), withoutTime(report))) continue;
    latest = report;
    void flush();
  }
}
