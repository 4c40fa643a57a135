/** The live log. It stands still while the reader is scrolled back. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type LogEntry, logLevels } from "../../base/log.ts";
import { useSettled, useStream } from "../data/hooks.ts";
import { route } from "../data/route.ts";
import { Search, Select } from "../parts/inputs.tsx";
import { useSize } from "../parts/size.ts";
import { Empty, Failure } from "../parts/states.tsx";
import { Time } from "../parts/text.tsx";
import { wordsOf } from "./history.tsx";
import type { Scope } from "./scope.ts";

const linesKept = 1000;
const levels = logLevels.map((level, i) => [level, i === 0 ? "Any level" : `${level} and above`] as const);

/** Drawn once. The same node in a later render is skipped, so a new line costs one line. */
function lineOf({ time, entity, level, module, message }: LogEntry, key: number) {
  const node = (
    <div key={key} class={`entry-line ${level.toLowerCase()}`}>
      <Time at={time} as="clock" />
      <span class="level">{level}</span>
      <span class="clip" title={`${entity} ${module}`}>
        {entity}
      </span>
      <span class="message">
        <span class="muted">{module}</span> {message}
      </span>
    </div>
  );
  return { key, node, text: `${entity} ${module} ${message}`.toLowerCase() };
}

type Line = ReturnType<typeof lineOf>;
let drawn = 0;

function append(entries: readonly LogEntry[], lines: readonly Line[] = []): Line[] {
  return [...lines, ...entries.slice(-linesKept).map((entry) => lineOf(entry, drawn++))].slice(-linesKept);
}

export function Log({ model }: Scope) {
  const [text, setText] = useState("");
  const [from, setFrom] = useState(route.value.only);
  const [chosen, setLevel] = useState("TRACE");
  const [frozen, setFrozen] = useState<readonly Line[]>();
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const include = wordsOf(useSettled(from));
  const level = logLevels.find((each) => each === chosen);
  const { value: live, error } = useStream(
    "debug-log",
    { model, level, include, backlog: linesKept, follow: true },
    append,
  );
  const lines = frozen ?? live;
  const shown = useMemo(() => (lines ?? []).filter((line) => line.text.includes(text.toLowerCase())), [lines, text]);

  useLayoutEffect(() => setFrozen(undefined), [level, include.join(), text]);
  useLayoutEffect(() => {
    if (!frozen) frame.current?.scrollTo({ top: frame.current.scrollHeight });
  }, [shown, frozen, size]);
  const onScroll = ({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void => setFrozen(scrollHeight - scrollTop - clientHeight < 24 ? undefined : lines);
  const unseen = frozen ? (live?.at(-1)?.key ?? 0) - (frozen.at(-1)?.key ?? 0) : 0;
  return (
    <div class="card fill">
      <div class="toolbar">
        <Search label="Text" value={text} onChange={setText} />
        <Search label="Application, unit or machine" value={from} onChange={setFrom} />
        <Select label="Level" options={levels} value={chosen} onChange={setLevel} />
        <button type="button" class="end" disabled={!live} onClick={() => setFrozen(frozen ? undefined : live)}>
          {frozen ? `Follow${unseen > 0 ? ` (${unseen} new)` : ""}` : "Pause"}
        </button>
      </div>
      {error && <Failure error={error} />}
      <div class="scroller log" role="log" aria-label="Log" aria-live="off" ref={frame} onScroll={onScroll}>
        {shown.map(({ node }) => node)}
        {shown.length === 0 && (
          <Empty icon="log" title="Waiting for lines">
            {text || from || level !== "TRACE"
              ? "Those that match appear here."
              : "They appear here as they are written."}
          </Empty>
        )}
      </div>
    </div>
  );
}
