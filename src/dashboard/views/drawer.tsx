/** One application, unit or machine, beside the view. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Application, type Machine, naturalOrder, tones, type Unit } from "../data/estate.ts";
import { useOnline } from "../data/hooks.ts";
import { go, viewHref } from "../data/route.ts";
import { IconButton } from "../parts/icon.tsx";
import { Empty, Notice } from "../parts/states.tsx";
import { Badge } from "../parts/status.tsx";
import { EntityLink, Facts, sentence } from "../parts/text.tsx";
import { Actions } from "./actions.tsx";
import { Causes } from "./causes.tsx";
import { Config } from "./config.tsx";
import { Scale } from "./scale.tsx";
import type { Scope } from "./scope.ts";
import { baseOf } from "./tables.tsx";

const unitsShown = 20;

export function Drawer({ subject, ...scope }: Scope & { subject: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const online = useOnline();
  // A modal dialog keeps the focus inside, closes on Escape, and gives the focus back.
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  const [kind = "", name = ""] = subject.split(" ");
  const find = <T extends { name: string }>(wanted: string, all: readonly T[]): T | undefined =>
    kind === wanted ? all.find((each) => each.name === name) : undefined;
  const application = find("application", scope.estate.applications);
  const unit = find("unit", scope.estate.units);
  const machine = find("machine", scope.estate.machines);
  const entity = application ?? unit ?? machine;
  const tabs: Record<string, ComponentChildren> = {
    Summary: (
      <>
        <Causes {...scope} entity={name} />
        {application && <AboutApplication {...scope} application={application} />}
        {unit && <AboutUnit unit={unit} />}
        {machine && <AboutMachine machine={machine} />}
        <div class="row">
          <a class="button" href={viewHref("log", name)}>
            Show its log
          </a>
          <a class="button" href={viewHref("history", name)}>
            Show its history
          </a>
        </div>
      </>
    ),
    ...(application && { Config: <Config {...scope} application={name} /> }),
    ...(scope.mayWrite &&
      application && { Actions: <Actions model={scope.model} application={name} units={application.units} /> }),
    ...(scope.mayWrite &&
      unit && { Actions: <Actions model={scope.model} application={unit.application} units={[unit]} /> }),
  };
  return (
    <dialog
      ref={dialog}
      class="drawer"
      aria-label={subject}
      onClose={() => go({ open: "" })}
      onPointerDown={({ target }) => target === dialog.current && close()}
    >
      <div>
        <header>
          <div class="grow">
            <p class="muted small">{sentence(kind)}</p>
            <h2>{name}</h2>
          </div>
          {entity && <Badge status={entity.status} />}
          <IconButton icon="close" label="Close" onClick={close} />
        </header>
        {!online && <Notice tone="blocked">Disconnected, and trying again.</Notice>}
        {entity ? <Tabs key={subject} tabs={tabs} /> : <Empty icon="search" title="It is not in this model" />}
      </div>
    </dialog>
  );
}

/** A tab that has been seen stays alive, so that a draft or a running action is still there on return. */
function Tabs({ tabs }: { tabs: Readonly<Record<string, ComponentChildren>> }) {
  const titles = Object.keys(tabs);
  const [seen, setSeen] = useState(["Summary"]);
  const current = seen.findLast((title) => titles.includes(title));
  const choose = (title: string): void => setSeen([...seen.filter((each) => each !== title), title]);
  const onKeyDown = ({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    const next = currentTarget.children[(titles.indexOf(current ?? "") + step + titles.length) % titles.length];
    if (step === 0 || !(next instanceof HTMLElement)) return;
    next.focus();
    next.click();
  };
  return (
    <>
      <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
        {titles.map((title) => (
          <button
            key={title}
            type="button"
            role="tab"
            aria-selected={title === current}
            tabIndex={title === current ? 0 : -1}
            onClick={() => choose(title)}
          >
            {title}
          </button>
        ))}
      </div>
      {titles.map((title) => (
        <div key={title} class="panel" role="tabpanel" aria-label={title} hidden={title !== current}>
          {seen.includes(title) && tabs[title]}
        </div>
      ))}
    </>
  );
}

function AboutApplication({ application, ...scope }: Scope & { application: Application }) {
  const { name, message, units, detail } = application;
  const relations = scope.estate.relations.filter(({ from, to }) => from === name || to === name);
  const isSubordinate = detail["subordinate-to"] !== undefined;
  return (
    <>
      <Facts
        of={{
          Message: message,
          Charm: `${detail["charm-name"]}, revision ${detail["charm-rev"]}`,
          Channel: detail["charm-channel"],
          Version: detail.version,
          Base: baseOf(detail.base),
          Exposed: detail.exposed ? "yes" : "no",
          "Subordinate to": detail["subordinate-to"]?.join(", "),
        }}
      />
      {scope.mayWrite && !isSubordinate && detail.life !== "dying" && (
        <Scale model={scope.model} application={application} />
      )}
      <UnitList units={units} filter={`${name}/`} />
      {relations.length > 0 && (
        <section>
          <h3>Relations</h3>
          <ul class="list">
            {relations.map(({ id, from, to, requirer, provider, message, ...rest }) => (
              <li key={id}>
                <EntityLink kind="application" name={from === name ? to : from} />
                <span class="muted grow clip" title={`${requirer} → ${provider}`}>
                  {message ||
                    (from === to
                      ? `peers over ${rest.interface}`
                      : `${from === name ? "provides" : "requires"} ${rest.interface}`)}
                </span>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

function AboutUnit({ unit: { application, machine, message, detail } }: { unit: Unit }) {
  const agent = detail["juju-status"];
  const published = Object.entries(detail["published-ports"] ?? {}).map(([port, at]) => `${port} at ${at}`);
  return (
    <Facts
      of={{
        Message: message,
        Agent: agent.message ? `${agent.current}: ${agent.message}` : agent.current,
        Application: <EntityLink kind="application" name={application} />,
        Machine: <EntityLink kind="machine" name={machine} />,
        Leader: detail.leader ? "yes" : "no",
        Address: detail["public-address"],
        Ports: detail["open-ports"]?.join(", "),
        Published: published.join("\n"),
        "Upgrading from": detail["upgrading-from"],
      }}
    />
  );
}

function AboutMachine({ machine: { name, message, units, detail } }: { machine: Machine }) {
  return (
    <>
      <Facts
        of={{
          Message: message,
          Instance: `${detail["instance-id"]} (${detail["machine-status"].current})`,
          "Host name": detail.hostname,
          Addresses: detail["ip-addresses"]?.join("\n"),
          Base: baseOf(detail.base),
          Hardware: detail.hardware,
          Constraints: detail.constraints,
        }}
      />
      <UnitList units={units} filter={name} />
    </>
  );
}

function UnitList({ units, filter }: { units: readonly Unit[]; filter: string }) {
  if (units.length === 0) return null;
  const worstFirst = units.toSorted(
    (a, b) => tones.indexOf(a.tone) - tones.indexOf(b.tone) || naturalOrder(a.name, b.name),
  );
  return (
    <section>
      <h3>Units</h3>
      <ul class="list">
        {worstFirst.slice(0, unitsShown).map(({ name, status, message, detail }) => (
          <li key={name}>
            <EntityLink kind="unit" name={name} />
            {detail.leader && <span class="tag">leader</span>}
            <span class="muted grow clip" title={message}>
              {message}
            </span>
            <Badge status={status} />
          </li>
        ))}
        {units.length > unitsShown && (
          <li>
            <a href={viewHref("units", filter)}>and {units.length - unitsShown} more</a>
          </li>
        )}
      </ul>
    </section>
  );
}
