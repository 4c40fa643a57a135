/** Juju's tools for features that grigri lacks. They exist so that a charm gets a reason, not "command not found". */
import { keyValueArgs } from "./settings.ts";
import type { Tool, Tools } from "./tool.ts";

function refuse(names: string, reason: string): [string, string][] {
  return names.split(" ").map((name) => [name, reason]);
}

/** By name, the error with which a tool fails whatever its arguments. */
export const refusals: ReadonlyMap<string, string> = new Map([
  // Juju allows it only in collect-metrics, which never runs here.
  ...refuse("add-metric", "metrics not allowed in this context"),
  ...refuse(
    "pod-spec-get pod-spec-set k8s-spec-get k8s-spec-set k8s-raw-get k8s-raw-set",
    "this tool works only on Kubernetes, and this is a machine",
  ),
]);

/** Payloads were notes for `juju payloads`, which no charm can read back. Refusing one would fail a hook for nothing. */
function logged(name: string, usage: string): [string, Tool] {
  const tool: Tool = {
    summary: "Write the arguments to the model's log. grigri keeps no list of payloads.",
    args: { ...keyValueArgs, usage },
    run: ({ context, args }) => context.log("INFO", [name, ...args].join(" ")),
  };
  return [name, tool];
}

export const payloadTools: Tools = Object.fromEntries([
  logged("payload-register", "TYPE CLASS ID [TAG ...]"),
  logged("payload-unregister", "CLASS ID"),
  logged("payload-status-set", "CLASS ID STATUS"),
]);
