import type { Entity } from "../data/estate.ts";
import { viewHref } from "../data/route.ts";
import { Empty, Notice } from "../parts/states.tsx";
import { describeTally, Meter } from "../parts/status.tsx";
import { Prose, sentence } from "../parts/text.tsx";
import { Causes } from "./causes.tsx";
import { Graph } from "./graph.tsx";
import type { Scope } from "./scope.ts";

export function Overview(scope: Scope) {
  const { estate } = scope;
  const isDying = estate.model["model-status"].current === "destroying";
  return (
    <>
      {!isDying && <Causes {...scope} />}
      {estate.model.warnings?.map((warning) => (
        <Notice key={warning} tone="blocked">
          <Prose text={sentence(warning)} />
        </Notice>
      ))}
      {!isDying && (
        <div class="tiles">
          {(["applications", "units", "machines"] as const).map((kind) => (
            <Tile key={kind} kind={kind} entities={estate[kind]} />
          ))}
        </div>
      )}
      {estate.applications.length > 0 && <Graph estate={estate} />}
      {estate.applications.length === 0 && !isDying && <NothingDeployed {...scope} />}
    </>
  );
}

export function NothingDeployed({ mayWrite }: Scope) {
  return (
    <div class="card fill">
      <Empty icon="applications" title="Nothing is deployed yet">
        {mayWrite && ["Run ", <code key="">grigri deploy CHARM</code>, ". "]}
        Applications appear here as they come up.
      </Empty>
    </div>
  );
}

function Tile({ kind, entities }: { kind: string; entities: readonly Entity[] }) {
  const summary = describeTally(entities) || "none";
  return (
    <a class="card tile" href={viewHref(kind)}>
      <span class="figure">
        <strong>{entities.length.toLocaleString()}</strong> {entities.length === 1 ? kind.slice(0, -1) : kind}
      </span>
      <Meter of={entities} />
      <span class="muted clip" title={summary}>
        {summary}
      </span>
    </a>
  );
}
