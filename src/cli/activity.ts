/** Shows that a long command is at work: redrawn in place on a terminal, and as plain lines otherwise. */
import type { Reporter } from "../admin/reporter.ts";
import { formatDuration } from "../base/duration.ts";
import { showFailure } from "./failure.ts";
import { ProgressLog } from "./progress-log.ts";
import { oneLine } from "./render/text.ts";
import { animate, canAnimate, frameMs, note, warn } from "./terminal.ts";

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const mostRows = 12;
const tickMs = 500;
/** A command that has shown nothing yet does so by then. */
const firstSignMs = 1000;
const reminderMs = 4000;

interface Activity {
  readonly log: ProgressLog;
  total: number;
  headline(): string;
}

interface View {
  step(text: string): void;
  stop(): void;
}

export async function withActivity<T>(
  title: string,
  work: (reporter: Reporter) => Promise<T>,
  isLive = canAnimate(),
): Promise<T> {
  const startedAt = performance.now();
  const activity: Activity = {
    log: new ProgressLog(),
    total: 0,
    headline() {
      const left = activity.total > 0 ? `, ${activity.total} to go` : "";
      return `${oneLine(title)} (${formatDuration(performance.now() - startedAt)}${left})`;
    },
  };
  const { step, stop } = isLive ? await liveView(activity) : plainView(activity);
  try {
    return await work({
      step,
      warn,
      failure: showFailure,
      progress({ unmet, total }) {
        activity.total = total;
        activity.log.update(unmet, performance.now());
      },
    });
  } finally {
    stop();
  }
}

/** A silence is broken by the headline, with the most serious wait. */
function plainView({ log, headline }: Activity): View {
  const remind = (): void => say([headline(), ...log.current(performance.now()).slice(0, 1)].join(": "));
  let reminder = setTimeout(remind, firstSignMs);
  const say = (line: string): void => {
    note(line);
    clearTimeout(reminder);
    reminder = setTimeout(remind, reminderMs);
  };
  const ticker = setInterval(() => {
    for (const line of log.due(performance.now())) say(line);
  }, tickMs);
  return {
    step: say,
    stop() {
      clearTimeout(reminder);
      clearInterval(ticker);
    },
  };
}

async function liveView(activity: Activity): Promise<View> {
  const stop = await animate(() => {
    const rows = activity.log.current(performance.now()).slice(0, mostRows);
    if (activity.total > rows.length) rows.push(`and ${activity.total - rows.length} more`);
    const frame = spinner[Math.floor(performance.now() / frameMs) % spinner.length];
    return [`${frame} ${activity.headline()}`, ...rows].join("\n  ");
  });
  return { step: note, stop };
}
