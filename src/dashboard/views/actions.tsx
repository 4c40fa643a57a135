/** Runs a charm's action, and follows it to its results. */
import { useState } from "preact/hooks";
import { isOver, isValues } from "../../base/tasks.ts";
import type { ActionSpec } from "../../charm/definition.ts";
import type { LogLine, OperationReport, TaskEvents, TaskReport } from "../../protocol/tasks.ts";
import { parametersOf, valuesOf } from "../data/action-form.ts";
import { living, type Unit } from "../data/estate.ts";
import { useCall, useChange, useStream } from "../data/hooks.ts";
import { call } from "../data/session.ts";
import { Field, Select } from "../parts/inputs.tsx";
import { Await, Empty, Failure, Outcome } from "../parts/states.tsx";
import { Badge } from "../parts/status.tsx";
import type { Scope } from "./scope.ts";

type Props = Pick<Scope, "model"> & Readonly<{ application: string; units: readonly Unit[] }>;

const tasksShown = 50;

export function Actions({ model, application, units }: Props) {
  const [chosen, setChosen] = useState("");
  const [started, setStarted] = useState<OperationReport>();
  return (
    <Await loaded={useCall("actions", { model, application }, 60_000)}>
      {(actions) => {
        const all = Object.entries(actions);
        const [action, spec] = all.find(([name]) => name === chosen) ?? all[0] ?? [];
        if (!action || !spec) return <Empty icon="log" title="This charm has no actions" />;
        return (
          <>
            <div class="field">
              <Select label="Action" options={all.map(([name]) => [name, name])} value={action} onChange={setChosen} />
              <p class="muted">{spec.description.trim()}</p>
            </div>
            <Form key={action} {...{ model, application, action, spec }} units={living(units)} onStart={setStarted} />
            {started && <Operation key={started.id} model={model} started={started} />}
          </>
        );
      }}
    </Await>
  );
}

type FormProps = Props & Readonly<{ action: string; spec: ActionSpec; onStart(operation: OperationReport): void }>;

function Form({ model, application, units, action, spec, onStart }: FormProps) {
  const change = useChange();
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const [chosen, setChosen] = useState<string>();
  const parameters = parametersOf(spec);
  const names = units.map(({ name }) => name);
  const several = [[`${application}/leader`, "On the leader"] as const, ["*", `On all ${names.length} units`] as const];
  const targets = [...(names.length > 1 ? several : []), ...names.map((name) => [name, `On ${name}`] as const)];
  const target = chosen ?? targets[0]?.[0];
  const run = (event: Event): void => {
    event.preventDefault();
    change.make(async () => {
      const on = target === "*" || target === undefined ? names : [target];
      onStart(await call("run", { model, action, units: on, params: valuesOf(parameters, typed) }));
      return undefined;
    });
  };
  return (
    <form class="stack" onSubmit={run}>
      {parameters.map(({ name, type, description, required, preset, choices }) => (
        <Field
          key={name}
          {...{ name, type, description }}
          value={typed.get(name) ?? ""}
          placeholder={preset}
          options={
            choices && [["", preset ? `default (${preset})` : "unset"], ...choices.map((each) => [each, each] as const)]
          }
          onChange={(text) => setTyped(new Map(typed).set(name, text))}
        >
          {required && <span class="tag">required</span>}
        </Field>
      ))}
      <div class="row">
        {target ? (
          <Select label="Units" options={targets} value={target} onChange={setChosen} />
        ) : (
          <p class="muted">It has no units.</p>
        )}
        <button type="submit" class="primary" disabled={change.disabled || !target}>
          Run
        </button>
      </div>
      <Outcome of={change} />
    </form>
  );
}

type Followed = Readonly<{ operation: OperationReport | undefined; log: readonly LogLine[] }>;

function fold({ operation, log }: TaskEvents["watch-operation"], sum: Followed | undefined): Followed {
  return { operation: operation ?? sum?.operation, log: [...(sum?.log ?? []), ...log].slice(-1000) };
}

function Operation({ model, started }: { model: string; started: OperationReport }) {
  const change = useChange();
  const { value, error } = useStream("watch-operation", { model, id: started.id, of: "operation" }, fold);
  const { id, action, status, tasks } = value?.operation ?? started;
  const over = isOver(status);
  const cancel = (): void =>
    change.make(async () => void (await call("cancel-task", { model, tasks: tasks.map((task) => task.id) })));
  const failedFirst = tasks.toSorted((a, b) => Number(a.status === "completed") - Number(b.status === "completed"));
  return (
    <section class="card" aria-label="Result">
      <header class="toolbar">
        <h2>{action}</h2>
        <span class="muted grow">operation {id}</span>
        <span role="status">
          <Badge status={over ? status : "running"} />
        </span>
        {!over && (
          <button type="button" disabled={change.disabled} onClick={cancel}>
            Cancel
          </button>
        )}
      </header>
      {error && <Failure error={error} />}
      <Outcome of={change} />
      {over && failedFirst.slice(0, tasksShown).map((task) => <Task key={task.id} task={task} />)}
      {over && tasks.length > tasksShown && (
        <p class="entry muted">
          For the rest, run <code>grigri show-operation {id}</code>
        </p>
      )}
      {!over && (
        <pre class="entry">{value?.log.map(({ message }) => message).join("\n") || "Waiting for results…"}</pre>
      )}
    </section>
  );
}

/** With dotted keys, as `action-set` takes them. */
function flatten(value: unknown, path: string): string[] {
  if (!isValues(value)) return [`${path}: ${typeof value === "string" ? value.trimEnd() : JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([key, inner]) => flatten(inner, path ? `${path}.${key}` : key));
}

function Task({ task: { unit, status, message, results, log } }: { task: TaskReport }) {
  const lines = [...log.map((line) => line.message), ...flatten(results, "")];
  return (
    <div class="entry">
      <p class="row">
        <strong>{unit}</strong>
        <span class="muted grow">{message}</span>
        {status !== "completed" && <Badge status={status} />}
      </p>
      {lines.length > 0 && <pre>{lines.join("\n")}</pre>}
    </div>
  );
}
