import type { Agent } from "node:https";
import { agentFor } from "../host/http-agent.ts";

export { proxyFor } from "../host/proxy.ts";

export function tlsAgent(ca: string, timeoutMs: number): Agent {
  return agentFor("https://cloud", ca, timeoutMs) as Agent;
}
