/** What stands in for content: nothing yet, nothing at all, or a failure. */
import type { ComponentChildren } from "preact";
import type { GrigriError } from "../../base/errors.ts";
import type { Change, Loaded } from "../data/hooks.ts";
import { Icon, type IconName } from "./icon.tsx";
import { Prose, sentence } from "./text.tsx";

export function Loading() {
  return (
    <div class="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Notice({ tone, children }: { tone: string; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={tone === "good" ? "check" : "alert"} />
      <div>{children}</div>
    </div>
  );
}

export function Failure({ error: { message, detail, problems, hint } }: { error: GrigriError }) {
  return (
    <Notice tone="bad">
      <strong>{sentence(message)}</strong>
      {detail && <p>{detail}</p>}
      {problems?.map(({ at, message }) => (
        <p key={`${at} ${message}`}>{at ? `${at}: ${message}` : message}</p>
      ))}
      {hint && (
        <p>
          <Prose text={sentence(hint)} />
        </p>
      )}
    </Notice>
  );
}

export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children(value: T): ComponentChildren }) {
  const { value, error } = loaded;
  return (
    <>
      {error && <Failure error={error} />}
      {value === undefined ? !error && <Loading /> : children(value)}
    </>
  );
}

const linesShown = 8;

export function Lines({ lines }: { lines: readonly string[] }) {
  return (
    <>
      {lines.slice(0, linesShown).map((line) => (
        <p key={line}>{line}</p>
      ))}
      {lines.length > linesShown && <p>and {lines.length - linesShown} more</p>}
    </>
  );
}

export function Outcome({ of: { outcome } }: { of: Change }) {
  const { value, error } = outcome;
  return (
    <div class="outcome" role="status">
      {error && <Failure error={error} />}
      {value && (
        <Notice tone={value.warnings.length > 0 ? "blocked" : "good"}>
          <Lines
            lines={[...value.warnings, ...(value.changes.length > 0 ? value.changes : ["Nothing had to change"])]}
          />
        </Notice>
      )}
    </div>
  );
}
