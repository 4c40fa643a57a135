/** Calls and streams for components. Each starts again after a lost connection, and keeps what it had meanwhile. */
import { useEffect, useRef, useState } from "preact/hooks";
import { asGrigriError, type GrigriError } from "../../base/errors.ts";
import type { DashboardCall, DashboardStream } from "../../protocol/dashboard-wire.ts";
import type { CallParams, StreamParams } from "../../protocol/operations.ts";
import type { CallResults, Changed, StreamEvents } from "../../protocol/results.ts";
import { call, follow, rest, session } from "./session.ts";
import { useStore } from "./store.ts";

/** With neither, it is loading. */
export type Loaded<T> = Readonly<{ value?: T | undefined; error?: GrigriError | undefined }>;

export function useOnline(): boolean {
  return useStore(session).is === "online";
}

type Source<T> = (onValue: (value: T) => void, onError: (error: GrigriError) => void) => () => void;

/** What was loaded for another `key` is never shown. A new `turn` only asks again. */
function useSource<T>(key: string, turn: unknown, source: Source<T>): Loaded<T> {
  const online = useOnline();
  const [state, setState] = useState<Loaded<T> & { key: string }>({ key });
  useEffect(() => {
    if (!online) return undefined;
    return source(
      (value) => setState({ key, value }),
      (error) => {
        // The banner tells of a lost connection.
        if (session.value.is === "online") setState((old) => ({ ...(old.key === key && old), key, error }));
      },
    );
  }, [key, turn, online]);
  return state.key === key ? state : {};
}

/** Asks every `everyMs`, or less often if answers are slow, and at once when `turn` changes. */
export function useCall<C extends DashboardCall>(
  name: C,
  params: CallParams<C>,
  everyMs: number,
  turn?: unknown,
): Loaded<CallResults[C]> {
  return useSource<CallResults[C]>(JSON.stringify([name, params]), turn, (onValue, onError) => {
    let wanted = true;
    const poll = async (): Promise<void> => {
      while (wanted) {
        const began = performance.now();
        await call(name, params).then(
          (value) => wanted && onValue(value),
          (error) => wanted && onError(error),
        );
        await rest(Math.max(everyMs, Math.min(30_000, 10 * (performance.now() - began))));
      }
    };
    void poll();
    return () => {
      wanted = false;
    };
  });
}

/** What `fold` makes of the events so far. It is given no `sum` for the first event of each connection. */
export function useStream<S extends DashboardStream, T>(
  name: S,
  params: StreamParams<S>,
  fold: (event: StreamEvents[S], sum: T | undefined) => T,
): Loaded<T> {
  return useSource<T>(JSON.stringify([name, params]), undefined, (onValue, onError) => {
    let sum: T | undefined;
    const take = (event: StreamEvents[S]): void => {
      sum = fold(event, sum);
      onValue(sum);
    };
    return follow(name, params, take, onError);
  });
}

export interface Change {
  /** Under way, or impossible for now. */
  readonly disabled: boolean;
  readonly outcome: Loaded<Changed>;
  make(work: () => Promise<Changed | undefined>): void;
}

/** One change at a time, and how the last went. */
export function useChange(): Change {
  const online = useOnline();
  const [outcome, setOutcome] = useState<Loaded<Changed> | "busy">({});
  // State changes only at the next render, which a double click can beat.
  const busy = useRef(false);
  return {
    disabled: outcome === "busy" || !online,
    outcome: outcome === "busy" ? {} : outcome,
    make(work) {
      if (busy.current) return;
      busy.current = true;
      setOutcome("busy");
      void new Promise<Changed | undefined>((resolve) => resolve(work()))
        .then(
          (value) => setOutcome({ value }),
          (error) => setOutcome({ error: asGrigriError(error) }),
        )
        .finally(() => {
          busy.current = false;
        });
    },
  };
}

/** The value, once the user has stopped typing. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 300);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
