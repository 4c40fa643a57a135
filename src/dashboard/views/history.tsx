import { useState } from "preact/hooks";
import type { HistoryEntry } from "../../protocol/history.ts";
import { groupBy } from "../data/estate.ts";
import { useCall, useSettled } from "../data/hooks.ts";
import { route } from "../data/route.ts";
import { Icon } from "../parts/icon.tsx";
import { Search, Select } from "../parts/inputs.tsx";
import { Await, Empty } from "../parts/states.tsx";
import { sentence, showTime, Time } from "../parts/text.tsx";
import type { Scope } from "./scope.ts";

const sources = [
  ["", "Any source"],
  ["user", "Users"],
  ["grigri", "grigri"],
  ["charm", "Charms"],
  ["outside", "Outside"],
] as const;
const page = 200;
const mostShown = 2000;

export function wordsOf(text: string): string[] {
  return text
    .split(/[\s,]+/)
    .filter(Boolean)
    .slice(0, 100);
}

export function History({ model }: Scope) {
  const [query, setQuery] = useState(route.value.only);
  const entities = wordsOf(useSettled(query));
  const [source, setSource] = useState("");
  const [last, setLast] = useState(page);
  const loaded = useCall("history", { model, entities, last }, 2000);
  // Kept while a longer list loads, so that the reader keeps their place.
  const [shorter, setShorter] = useState<{ of: string; value: readonly HistoryEntry[] }>();
  const value = loaded.value ?? (shorter?.of === entities.join() ? shorter.value : undefined);
  const showOlder = (all: readonly HistoryEntry[]): void => {
    setShorter({ of: entities.join(), value: all });
    setLast(last + page);
  };
  return (
    <div class="card fill">
      <div class="toolbar">
        <Search label="Application, unit or machine" value={query} onChange={setQuery} />
        <Select label="Source" options={sources} value={source} onChange={setSource} />
      </div>
      <section class="scroller" aria-label="Events">
        <Await loaded={{ ...loaded, value }}>
          {(all) => (
            <>
              <Timeline
                events={all.filter((event) => !source || event.source === source)}
                isFiltered={Boolean(source || query)}
              />
              {all.length === last && (
                <p class="more muted">
                  {last < mostShown ? (
                    <button type="button" onClick={() => showOlder(all)}>
                      Show older events
                    </button>
                  ) : (
                    ["For older events, run ", <code key="">grigri history --until TIME</code>]
                  )}
                </p>
              )}
            </>
          )}
        </Await>
      </section>
    </div>
  );
}

function Timeline({ events, isFiltered }: { events: readonly HistoryEntry[]; isFiltered: boolean }) {
  if (events.length === 0)
    return <Empty icon="history" title={isFiltered ? "No event matches" : "Nothing has happened yet"} />;
  const days = groupBy(events.toReversed(), ({ time }) => new Date(time).setHours(0, 0, 0, 0));
  return (
    <>
      {[...days].map(([day, ofDay]) => (
        <section key={day}>
          <h2 class="day">{showTime(day, "day")}</h2>
          <ol class="timeline">
            {ofDay.map(({ time, source, by, what, why }, i) => (
              <li key={ofDay.length - i} class={source}>
                <Time at={time} as="clock" />
                <Icon name={source === "charm" ? "units" : source} />
                <div class="grow">
                  <p>{sentence(what)}</p>
                  <p class="muted">
                    <b>{by || source}</b>
                    {why && ` · ${why}`}
                  </p>
                </div>
              </li>
            ))}
          </ol>
        </section>
      ))}
    </>
  );
}
