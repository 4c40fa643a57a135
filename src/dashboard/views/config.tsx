/** An application's options. Only those that were edited are sent, so another user's change to the rest stays. */
import { useState } from "preact/hooks";
import { count } from "../../base/names.ts";
import type { ConfigSetting } from "../../protocol/results.ts";
import { useCall, useChange } from "../data/hooks.ts";
import { call } from "../data/session.ts";
import { Field, Search } from "../parts/inputs.tsx";
import { Await, Empty, Outcome } from "../parts/states.tsx";
import type { Scope } from "./scope.ts";

/** Null stands for a return to the default. */
type Edits = ReadonlyMap<string, string | null>;

const mostWithoutFilter = 8;

export function Config({ model, mayWrite, application }: Scope & { application: string }) {
  const change = useChange();
  const [edits, setEdits] = useState<Edits>(new Map());
  const [query, setQuery] = useState("");
  const loaded = useCall("config", { model, application }, 5000, change.outcome.value);

  const save = (event: Event): void => {
    event.preventDefault();
    change.make(async () => {
      const set = Object.fromEntries([...edits].flatMap(([name, value]) => (value === null ? [] : [[name, value]])));
      const reset = [...edits.keys()].filter((name) => edits.get(name) === null);
      const changed = await call("set-config", { model, application, set, reset });
      setEdits((now) => new Map([...now].filter(([name, value]) => edits.get(name) !== value)));
      return changed;
    });
  };
  const field = ([name, { type, description, source, ...setting }]: [string, ConfigSetting]) => {
    const stored = String(setting.value ?? "");
    const edit = edits.get(name);
    const value = edit === null ? String(setting.default ?? "") : (edit ?? stored);
    const enter = (text: string | null): void => {
      const next = new Map(edits).set(name, text);
      if (text === stored) next.delete(name);
      setEdits(next);
    };
    const choices = type === "boolean" ? [...new Set([value, "true", "false"])].sort() : undefined;
    const options = choices?.map((each) => [each, each || "unset"] as const);
    return (
      <Field key={name} {...{ name, type, description, value, options }} onChange={mayWrite ? enter : undefined}>
        {mayWrite && source === "user" && edit !== null && (
          <button type="button" class="link" aria-label={`Reset ${name}`} onClick={() => enter(null)}>
            Reset
          </button>
        )}
        <span class={edit === undefined ? "tag" : "tag edited"}>
          {edit !== undefined ? "edited" : source === "user" ? "set" : source}
        </span>
      </Field>
    );
  };
  return (
    <Await loaded={loaded}>
      {({ settings }) => {
        const all = Object.entries(settings);
        if (all.length === 0) return <Empty icon="applications" title="This charm has no options" />;
        return (
          <>
            {all.length > mostWithoutFilter && <Search label="Filter options" value={query} onChange={setQuery} />}
            <form class="stack" onSubmit={save}>
              {all.filter(([name]) => name.toLowerCase().includes(query.toLowerCase())).map(field)}
              {mayWrite && (
                <footer class="stack">
                  <Outcome of={change} />
                  <div class="row">
                    <button type="submit" class="primary" disabled={change.disabled || edits.size === 0}>
                      {edits.size === 0 ? "Save" : `Save ${count(edits.size, "change")}`}
                    </button>
                    <button type="button" disabled={edits.size === 0} onClick={() => setEdits(new Map())}>
                      Discard
                    </button>
                  </div>
                </footer>
              )}
            </form>
          </>
        );
      }}
    </Await>
  );
}
