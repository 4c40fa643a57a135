import type { ComponentChildren } from "preact";
import { href } from "../data/route.ts";

export function sentence(text: string): string {
  return text.startsWith("grigri") ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/** Sets the commands that the controller quotes as code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/"(grigri [^"]+)"/).map((part, i) => (i % 2 === 1 ? <code key={part}>{part}</code> : part))}</>;
}

/** Opens an entity, such as `unit web/0`, in the drawer. */
export function EntityLink({ kind, name }: { kind: "application" | "unit" | "machine"; name: string }) {
  return <a href={href({ open: `${kind} ${name}` })}>{name}</a>;
}

const formats = {
  clock: new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" }),
  day: new Intl.DateTimeFormat(undefined, { dateStyle: "full" }),
  moment: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" }),
};

/** A log line's time is its machine's word, and may be no date at all. */
export function showTime(time: number, as: keyof typeof formats): string {
  return Number.isNaN(new Date(time).getTime()) ? "?" : formats[as].format(time);
}

export function Time({ at, as }: { at: number; as: keyof typeof formats }) {
  return <time title={showTime(at, "moment")}>{showTime(at, as)}</time>;
}

/** Leaves out those that have no value. */
export function Facts({ of }: { of: Readonly<Record<string, ComponentChildren>> }) {
  return (
    <dl class="facts">
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
