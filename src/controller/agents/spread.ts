/** Agents that all dial at once would fill the listener's queue, and keep users out until the last had got in. */
import type { Assignment } from "../../protocol/agent.ts";

/** About what a handshake and a hello take. */
const msPerAgent = 3;
/** Half of the least time for which a leader may be away. */
const mostSeconds = 30;

export function spreadFor(agents: number): Pick<Assignment, "redialMs"> {
  const seconds = Math.min(mostSeconds, Math.floor((agents * msPerAgent) / 1000));
  return seconds > 0 ? { redialMs: seconds * 1000 } : {};
}
