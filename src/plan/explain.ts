/** Says why things are as they are, by asking the planners that make them so. */
import { plan, subjectOf } from "./planners.ts";
import type { Key, View, Wait } from "./step.ts";

export type Reason = Readonly<{ subject: string; reason: string } & Pick<Wait, "trouble" | "next">>;

const longestChain = 12;

/** From the key's own reason down to the root cause. Empty if the key is at rest. */
export function explain(view: View, start: Key): Reason[] {
  const chain: Reason[] = [];
  for (let key: Key | undefined = start; key && chain.length < longestChain; ) {
    const step = plan(view, key);
    if (step.is === "rest") break;
    const wait: Wait | undefined = step.is === "wait" ? step : undefined;
    chain.push({ subject: subjectOf(view.model, key), reason: step.reason, trouble: wait?.trouble, next: wait?.next });
    key = wait?.on;
  }
  return chain;
}

/** Those of the keys that wait for a reason of their own, not for another key. Trouble comes first. */
export function rootCauses(view: View, keys: Iterable<Key>): Reason[] {
  const causes: Reason[] = [];
  for (const key of keys) {
    const step = plan(view, key);
    if (step.is !== "wait" || (step.on && plan(view, step.on).is !== "rest")) continue;
    causes.push({ subject: subjectOf(view.model, key), reason: step.reason, trouble: step.trouble, next: step.next });
  }
  return causes.sort((a, b) => Number(b.trouble !== undefined) - Number(a.trouble !== undefined));
}
