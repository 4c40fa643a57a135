/** The rules that are wanted against those that the cloud has, and the record of repairs and changes. */
import type { FirewallHistory, FirewallReport, GroupReport } from "../../protocol/firewall.ts";
import { useCall } from "../data/hooks.ts";
import { Await, Empty, Notice } from "../parts/states.tsx";
import { Badge } from "../parts/status.tsx";
import { Facts, sentence, showTime, Time } from "../parts/text.tsx";
import type { Scope } from "./scope.ts";

const states = {
  ok: { wanted: "yes", status: "present", tone: "good" },
  missing: { wanted: "yes", status: "missing", tone: "bad" },
  unknown: { wanted: "yes", status: "unknown", tone: "idle" },
  unwanted: { wanted: "no", status: "about to go", tone: "busy" },
  foreign: { wanted: "no", status: "someone else's", tone: "blocked" },
} as const;
const newestShown = 50;

export function Firewall({ model }: Scope) {
  const history = useCall("firewall-history", { model }, 3000);
  const { changes = [], repairs = [] } = history.value ?? {};
  // Each report costs a read of the cloud, so it is asked for seldom, and when the record shows that something happened.
  const turn = `${changes.at(-1)?.id} ${repairs.at(-1)?.id} ${repairs.at(-1)?.outcome?.since}`;
  const report = useCall("firewall", { model }, 15_000, turn);
  return (
    <Await loaded={report}>
      {(value) =>
        value.mode === "none" || value.mode === "unsupported" ? (
          <div class="card fill">
            <Empty icon="firewall" title="No firewall to show">
              {value.mode === "none"
                ? "firewall-mode is none, so grigri manages no rules here."
                : "This model's cloud has none."}
            </Empty>
          </div>
        ) : (
          <div class="columns">
            <Rules report={value} />
            <div class="stack">
              <Await loaded={history}>{(value) => <Past history={value} />}</Await>
            </div>
          </div>
        )
      }
    </Await>
  );
}

function Rules({ report: { mode, checkedAt, error, groups, ports } }: { report: FirewallReport }) {
  const memberships = ports.flatMap(({ machine, missing, foreign }) => [
    ...missing.map((group) => ({ rule: `machine ${machine} in ${group}`, state: "missing" as const })),
    ...foreign.map((group) => ({ rule: `machine ${machine} in ${group}`, state: "foreign" as const })),
  ]);
  const all = [
    ...groups,
    ...(ports.length > 0 ? [{ purpose: "Machines' groups", name: "", id: null, rules: memberships }] : []),
  ];
  const isAmiss = ({ rules }: GroupReport): number => Number(rules.some(({ state }) => state !== "ok"));
  return (
    <div class="stack">
      {error && <Notice tone="bad">Cannot read the firewall: {error}</Notice>}
      {all
        .sort((a, b) => isAmiss(b) - isAmiss(a))
        .map((group) => (
          <Group key={group.purpose} group={group} />
        ))}
      {all.length === 0 && (
        <div class="card">
          <Empty icon="firewall" title="No rules yet">
            They come with the first machine.
          </Empty>
        </div>
      )}
      <p class="muted">
        Mode: {mode}. Compared with the cloud: {checkedAt === null ? "not yet" : showTime(checkedAt, "moment")}.
      </p>
    </div>
  );
}

function Group({ group: { purpose, name, waiting, rules } }: { group: GroupReport }) {
  return (
    <section class="card" aria-label={purpose}>
      <header class="toolbar">
        <h2>{purpose}</h2>
        <span class="muted clip">{name ?? "does not exist"}</span>
      </header>
      {waiting && <Notice tone="blocked">{sentence(waiting)}</Notice>}
      <table class="rules">
        <thead>
          <tr>
            <th>Rule</th>
            <th>Wanted</th>
            <th>Actual</th>
          </tr>
        </thead>
        <tbody>
          {rules.map(({ rule, state }) => (
            <tr key={`${rule} ${state}`}>
              <td>{rule}</td>
              <td>{states[state].wanted}</td>
              <td>
                <Badge {...states[state]} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Past({ history: { repairs, changes } }: { history: FirewallHistory }) {
  const newest = <T,>(all: readonly T[]): T[] => all.slice(-newestShown).reverse();
  const heading = (title: string, { length }: readonly unknown[]) => (
    <header class="toolbar">
      <h2>{title}</h2>
      <span class="muted">{length > newestShown ? `the last ${newestShown}` : length || "none"}</span>
    </header>
  );
  return (
    <>
      <section class="card" aria-label="Repairs">
        {heading("Repairs", repairs)}
        {repairs.length === 0 && <p class="entry muted">Nothing has gone missing behind grigri's back.</p>}
        {newest(repairs).map((repair) => (
          <Repair key={repair.id} repair={repair} />
        ))}
      </section>
      <section class="card" aria-label="Changes">
        {heading("Changes", changes)}
        {newest(changes).map(({ id, since, change, reason, requestId }) => (
          <div key={id} class="entry">
            <p>{sentence(change)}</p>
            <p class="muted small">
              <Time at={since} as="moment" /> · {reason}
              {requestId && ` · request ${requestId}`}
            </p>
          </div>
        ))}
      </section>
    </>
  );
}

function Repair({ repair }: { repair: FirewallHistory["repairs"][number] }) {
  const { since, loss, missing, lastSeen, suspects, outcome } = repair;
  const suspected = suspects.map(({ model, application, hooks }) => {
    const ran = hooks.map(({ unit, hook }) => `${hook} on ${unit}`).join(", ") || "no hook";
    return `${application} in ${model} holds the cloud's credential, and ran ${ran} in between`;
  });
  return (
    <div class="entry">
      <p>
        <strong>{sentence(loss)}</strong>
      </p>
      <Facts
        of={{
          Outcome: outcome ? (
            `${outcome.text}, at ${showTime(outcome.since, "clock")}`
          ) : (
            <Badge status="under way" tone="busy" />
          ),
          Missing: missing.join("\n"),
          "Last seen": <Time at={lastSeen} as="moment" />,
          "Found gone": <Time at={since} as="moment" />,
          Suspects: suspected.join("\n") || "No application is trusted with the cloud's credential",
        }}
      />
    </div>
  );
}
