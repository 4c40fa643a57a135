/** A model's destruction while it lasts, and its report afterwards. */
import { useRef } from "preact/hooks";
import { useStream } from "../data/hooks.ts";
import { Icon } from "../parts/icon.tsx";
import { Await, Empty, Notice } from "../parts/states.tsx";
import { sentence } from "../parts/text.tsx";
import { Chain, toneOfChain } from "./causes.tsx";
import type { Scope } from "./scope.ts";

const waitsShown = 10;

/** Without a `scope`, the model is no longer there. */
export function Teardown({ model, scope }: { model: string; scope?: Scope }) {
  const loaded = useStream("watch-removal", { model }, (event) => event);
  if (!scope && (loaded.error?.code === "not-found" || loaded.error?.code === "forbidden")) {
    return (
      <Empty icon="search" title="No such model">
        It is gone, or you have no access to it.
      </Empty>
    );
  }
  return (
    <Await loaded={loaded}>
      {({ done, stuck, unmet, total, notes, abandoned }) => (
        <section class="card causes" aria-label="Teardown">
          {done ? (
            <Empty icon={abandoned.length > 0 ? "alert" : "check"} title="The model has been destroyed">
              {abandoned.length > 0 ? "These were never confirmed gone." : "Nothing of it is still to be removed."}
            </Empty>
          ) : (
            <header class={`toolbar ${stuck ? "bad" : "busy"}`}>
              <Icon name={stuck ? "alert" : "history"} />
              <h2>{stuck ? "The teardown is stuck" : "Tearing down"}</h2>
              {stuck && <span class="muted">grigri keeps trying</span>}
            </header>
          )}
          {!done && scope && (
            <div class="tiles entry">
              {(["units", "applications", "machines"] as const).map((kind) => (
                <Remaining key={kind} kind={kind} left={scope.estate[kind].length} />
              ))}
            </div>
          )}
          {unmet.slice(0, waitsShown).map((wait) => (
            <Chain
              key={wait.subject}
              chain={[wait]}
              tone={stuck ? "bad" : toneOfChain(scope?.estate, [wait])}
              scope={scope}
            />
          ))}
          {total > waitsShown && <p class="entry muted">and {total - waitsShown} more</p>}
          {abandoned.map((text) => (
            <Notice key={text} tone="bad">
              {text}
            </Notice>
          ))}
          {notes.map((text) => (
            <p key={text} class="entry muted">
              {sentence(text)}
            </p>
          ))}
        </section>
      )}
    </Await>
  );
}

/** Against the most that this page has seen, since the controller keeps no count from before. */
function Remaining({ kind, left }: { kind: string; left: number }) {
  const most = useRef(1);
  most.current = Math.max(most.current, left);
  return (
    <label class="remaining">
      <span>
        {sentence(kind)} <span class="muted">{left === 0 ? "gone" : `${left.toLocaleString()} left`}</span>
      </span>
      <progress max={most.current} value={most.current - left} />
    </label>
  );
}
