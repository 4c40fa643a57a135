/** What `why` says: each root cause, and the chain of reasons that leads to it. */
import { useState } from "preact/hooks";
import type { Unmet } from "../../protocol/results.ts";
import { type Estate, findEntity, type Tone, tones } from "../data/estate.ts";
import { useCall } from "../data/hooks.ts";
import { href, viewHref } from "../data/route.ts";
import { Icon } from "../parts/icon.tsx";
import { Failure } from "../parts/states.tsx";
import { Prose, sentence } from "../parts/text.tsx";
import { Resolve } from "./resolve.tsx";
import type { Scope } from "./scope.ts";

const shownAtFirst = 3;

export function toneOfChain(estate: Estate | undefined, chain: readonly Unmet[]): Tone {
  const root = chain.at(-1);
  const tone = root?.troubled ? "bad" : estate && findEntity(estate, root?.subject ?? "")?.tone;
  return tone === "bad" || tone === "blocked" ? tone : "busy";
}

/** Of one entity, or else of the model. */
export function Causes({ entity, ...scope }: Scope & { entity?: string }) {
  const { model, estate } = scope;
  const [showsAll, setShowsAll] = useState(false);
  const { value, error } = useCall("why", { model, entity }, 1500);
  if (error) return <Failure error={error} />;
  if (!value) return null;
  if (value.chains.length === 0) {
    return entity !== undefined || estate.units.length + estate.machines.length === 0 ? null : (
      <p class="card calm good">
        <Icon name="check" />
        {sentence(value.summary)}
      </p>
    );
  }
  const causes = value.chains
    .map((chain) => ({ chain, tone: toneOfChain(estate, chain) }))
    .sort((a, b) => tones.indexOf(a.tone) - tones.indexOf(b.tone));
  const worst = causes[0]?.tone;
  const title = worst === "busy" ? "In progress" : "Needs attention";
  return (
    <section class="card causes" aria-label={title}>
      <header class={`toolbar ${worst}`}>
        <Icon name={worst === "busy" ? "history" : "alert"} />
        <h2>{title}</h2>
        <span class="muted">{value.summary}</span>
        {causes.length > shownAtFirst && (
          <button type="button" class="quiet end" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : `Show ${causes.length - shownAtFirst} more`}
          </button>
        )}
      </header>
      {causes.slice(0, showsAll ? undefined : shownAtFirst).map(({ chain, tone }) => (
        <Chain key={chain.map(({ subject }) => subject).join()} {...{ chain, tone, scope }} />
      ))}
    </section>
  );
}

export function Chain({ chain, tone, scope }: { chain: readonly Unmet[]; tone: Tone; scope: Scope | undefined }) {
  const root = chain.at(-1);
  const failed = scope?.estate.units.find(({ name, status }) => status === "error" && root?.subject === `unit ${name}`);
  return (
    <div class={`cause ${tone}`}>
      <ol class="chain">
        {chain.map(({ subject, reason, next }) => (
          <li key={subject}>
            {scope && findEntity(scope.estate, subject) ? (
              <a href={href({ open: subject })}>{subject}</a>
            ) : (
              <b>{subject}</b>
            )}{" "}
            <span class="reason">{reason}</span>
            {next && (
              <p class="muted">
                <Prose text={sentence(next)} />
              </p>
            )}
          </li>
        ))}
      </ol>
      {failed && (
        <div class="row remedies">
          <a class="button" href={viewHref("log", failed.name)}>
            Log
          </a>
          {scope?.mayWrite && <Resolve model={scope.model} unit={failed.name} />}
        </div>
      )}
    </div>
  );
}
