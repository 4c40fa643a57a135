/** Shows that a long command is at work: redrawn in place on a terminal, and as plain lines otherwise. */
import type { Reporter } from "../admin/reporter.ts";
import { formatDuration } from "../base/duration.ts";
import type { Progress, Unmet } from "../protocol/results.ts";
import { oneLine } from "./render/text.ts";
import { isQuiet, isTerminal, keepBelowMessages, note, warn } from "./terminal.ts";

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const frameMs = 120;
const mostRows = 12;
/** A command that has shown nothing yet does so by then. */
const firstSignMs = 1000;

function describe({ subject, reason, next }: Unmet): string {
  return oneLine(`${subject}: ${reason}${next ? ` (${next})` : ""}`);
}

const durations = /\b(\d+[hms])+\b/g;

/** Prints a subject's line again only when more than a countdown in it changes. */
export function plainReporter(say = note): Reporter {
  const shown = new Map<string, Set<string>>();
  return {
    step: say,
    warn,
    progress({ unmet }) {
      const current = new Map<string, Set<string>>();
      for (const each of unmet) {
        const line = describe(each);
        const gist = line.replaceAll(durations, "");
        if (!shown.get(each.subject)?.has(gist)) say(line);
        current.set(each.subject, (current.get(each.subject) ?? new Set<string>()).add(gist));
      }
      for (const [subject, lines] of current) shown.set(subject, lines);
    },
  };
}

/** Off a terminal, `title` is printed whenever nothing else has been for `reminderMs`. */
export async function withActivity<T>(
  title: string,
  work: (reporter: Reporter) => Promise<T>,
  reminderMs = 4000,
): Promise<T> {
  const startedAt = performance.now();
  let latest: Progress = { unmet: [], total: 0 };
  const headline = (): string => {
    const left = latest.total > 0 ? `, ${latest.total} to go` : "";
    return `${oneLine(title)} (${formatDuration(performance.now() - startedAt)}${left})`;
  };
  const isLive = isTerminal(process.stderr) && !isQuiet();
  const { reporter, stop } = isLive ? await liveView(headline, () => latest) : plainView(headline, reminderMs);
  try {
    return await work({
      ...reporter,
      progress(progress) {
        latest = progress;
        reporter.progress(progress);
      },
    });
  } finally {
    stop();
  }
}

interface View {
  readonly reporter: Reporter;
  stop(): void;
}

function plainView(headline: () => string, reminderMs: number): View {
  const remind = (): void => say(headline());
  let timer = setTimeout(remind, firstSignMs);
  const say = (line: string): void => {
    note(line);
    clearTimeout(timer);
    timer = setTimeout(remind, reminderMs);
  };
  return { reporter: plainReporter(say), stop: () => clearTimeout(timer) };
}

async function liveView(headline: () => string, latest: () => Progress): Promise<View> {
  const { createLogUpdate } = await import("log-update");
  const update = createLogUpdate(process.stderr, { showCursor: true });
  const draw = (): void => {
    const { unmet, total } = latest();
    const rows = unmet.slice(0, mostRows).map(describe);
    if (total > rows.length) rows.push(`and ${total - rows.length} more`);
    const frame = spinner[Math.floor(performance.now() / frameMs) % spinner.length];
    update([`${frame} ${headline()}`, ...rows].join("\n  "));
  };
  const release = keepBelowMessages({ clear: update.clear, draw });
  const ticker = setInterval(draw, frameMs);
  return {
    reporter: { step: note, warn, progress: draw },
    stop() {
      clearInterval(ticker);
      release();
      update.clear();
    },
  };
}
