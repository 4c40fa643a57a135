/** Tells someone who is watching a bootstrap what the cloud says of the instance, and when it has stopped saying anything. */
import { formatDuration } from "../base/duration.ts";
import type { Instance } from "../base/instances.ts";

/** A server can spend minutes in its firmware, and a cloud in fetching an image. An address takes seconds. */
const quietMs = 180_000;
const addresslessMs = 30_000;
const eventsRecalled = 5;

export interface Audience {
  step(text: string): void;
  warn(text: string): void;
  stalled(instance: Instance, text: string): void;
}

export function nameOf({ name, displayName }: Instance): string {
  return displayName ? `${displayName} (${name})` : name;
}

/** What has been seen of an instance that is not ready, and what that suggests. */
export function assess({ state, fault, advice, events = [] }: Instance): { seen: string; hint: string } {
  const latest = events.length > 0 ? `; its last events: ${events.slice(-eventsRecalled).join("; ")}` : "";
  if (state === "running") {
    const hint = "check that its network has DHCP, and that no firewall on its host drops the requests";
    return { seen: `it runs, but has no address${latest}`, hint: advice ?? hint };
  }
  const hint = "look at its console, and at the cloud's own log of it";
  return { seen: `it is ${state}${fault ? `: ${fault}` : ""}${latest}`, hint: advice ?? hint };
}

/** Of one instance. */
export class Commentary {
  readonly #audience: Audience;
  readonly #timeoutMs: number;
  /** How often each was told. A cloud may list only the newest, and the same words may come twice. */
  readonly #told = new Map<string, number>();
  readonly #warned = new Set<string>();
  #last: Instance | undefined;
  #changedAt = 0;

  constructor(audience: Audience, timeoutMs: number) {
    this.#audience = audience;
    this.#timeoutMs = timeoutMs;
  }

  observe(instance: Instance, now: number): void {
    const { state, advice } = instance;
    if (instance !== this.#last) {
      if (instance.displayName && !this.#last?.displayName)
        this.#audience.step(`It will run on ${instance.displayName}`);
      if (this.#tellEvents(instance) || state !== this.#last?.state) this.#changedAt = now;
      this.#last = instance;
    }
    if (state !== "busy" && !(state === "running" && instance.addresses.length === 0)) return;
    const silentMs = now - this.#changedAt;
    if (!advice && silentMs < Math.min(state === "busy" ? quietMs : addresslessMs, this.#timeoutMs / 4)) return;
    // Advice may count the minutes.
    const gist = advice?.replaceAll(/(\d+[hms]?)+/g, "") ?? `${this.#changedAt}`;
    if (this.#warned.has(gist)) return;
    this.#warned.add(gist);
    const { seen, hint } = assess(instance);
    const stall = advice ? "may be stalled" : `has shown nothing new for ${formatDuration(silentMs)}`;
    this.#audience.stalled(instance, `instance ${nameOf(instance)} ${stall}: ${seen}\nhint: ${hint}`);
  }

  #tellEvents({ name, displayName = name, events = [] }: Instance): boolean {
    const counts = new Map<string, number>();
    let hasNews = false;
    for (const event of events) {
      const count = (counts.get(event) ?? 0) + 1;
      counts.set(event, count);
      if (count <= (this.#told.get(event) ?? 0)) continue;
      this.#told.set(event, count);
      this.#audience.step(`  ${displayName}: ${event}`);
      hasNews = true;
    }
    return hasNews;
  }
}
