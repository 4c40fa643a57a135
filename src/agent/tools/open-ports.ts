import { GrigriError } from "../../base/errors.ts";
import { formatPortRange, type OpenedPorts, overlaps, type PortRange } from "../../base/port-range.ts";
import { badArgument, required, type Tool, type ToolCall, type Tools } from "./tool.ts";

/** As many as the controller accepts for one unit. */
const mostRanges = 1024;

function parseRange(text: string): PortRange {
  if (text.toLowerCase() === "icmp") return { protocol: "icmp", from: 0, to: 0 };
  const [, first, last = first, name = "tcp"] = /^(\d+)(?:-(\d+))?(?:\/(.*))?$/.exec(text) ?? [];
  if (first === undefined) throw badArgument(`invalid port range "${text}": expected PORT[-PORT][/PROTOCOL] or icmp`);
  const [protocol, from, to] = [name.toLowerCase(), Number(first), Number(last)];
  if (protocol === "icmp") throw badArgument(`protocol "icmp" doesn't support any ports; got "${first}"`);
  if (protocol !== "tcp" && protocol !== "udp") {
    throw badArgument(`invalid protocol "${name}", expected "tcp", "udp", or "icmp"`);
  }
  if (from > to) throw badArgument(`invalid port range ${text}`);
  if (from < 1 || to > 65_535) throw badArgument(`port range bounds must be between 1 and 65535, got ${from}-${to}`);
  return { protocol, from, to };
}

function chosenEndpoints({ context, flags }: ToolCall): string[] {
  const endpoints = (flags.get("endpoints") ?? "").split(/[\s,]+/).filter((name) => name !== "");
  const unknown = endpoints.find((name) => !context.run.bindings.includes(name));
  if (unknown !== undefined) throw new GrigriError("not-found", `endpoint "${unknown}" not found`);
  return endpoints;
}

/** The endpoints that a range is open for: undefined if it is closed, and empty if it is open for all. */
type Scope = readonly string[] | undefined;

function opened(before: Scope, named: readonly string[]): Scope {
  return named.length === 0 || before?.length === 0 ? [] : [...new Set([...(before ?? []), ...named])];
}

function closed(before: Scope, named: readonly string[], all: readonly string[]): Scope {
  if (before === undefined || named.length === 0) return undefined;
  const left = (before.length === 0 ? all : before).filter((endpoint) => !named.includes(endpoint));
  return left.length === 0 ? undefined : left;
}

function portTool(verb: "open" | "close", summary: string, change: typeof closed): Tool {
  return {
    summary,
    args: { usage: "PORT[-PORT][/tcp|udp] | icmp", most: 1 },
    flags: { endpoints: { value: "A,B", help: `${verb} it for these endpoints only` } },
    run(call) {
      const { context } = call;
      const { unit, takenPorts, bindings } = context.run;
      const range = parseRange(required(call.args[0], "port or range"));
      const text = formatPortRange(range);
      const existing = context.ports.find((open) => formatPortRange(open) === text);
      const others = context.ports.filter((open) => open !== existing);
      // Closing a port that this unit never opened changes nothing, whoever else has it.
      const rivals = [...others.map((open) => ({ ...open, unit })), ...(verb === "open" ? takenPorts : [])];
      const rival = rivals.find((open) => overlaps(open, range));
      if (rival) {
        const conflict = `port range conflicts with ${formatPortRange(rival)} (unit "${rival.unit}")`;
        throw new GrigriError("conflict", `cannot ${verb} ${text} (unit "${unit}"): ${conflict}`);
      }
      const endpoints = change(existing?.endpoints, chosenEndpoints(call), bindings)?.toSorted();
      if (endpoints && others.length >= mostRanges) {
        throw new GrigriError("too-large", `cannot open ${text}: a unit may open at most ${mostRanges} port ranges`);
      }
      context.ports = endpoints ? [...others, { ...range, endpoints }].sort(compareRanges) : others;
    },
  };
}

function compareRanges(a: PortRange, b: PortRange): number {
  return a.protocol === b.protocol ? a.from - b.from : a.protocol < b.protocol ? -1 : 1;
}

function withEndpoints(open: OpenedPorts): string {
  return `${formatPortRange(open)} (${open.endpoints.join(",") || "*"})`;
}

export const portTools: Tools = {
  "open-port": portTool("open", "Open a port or a range when the hook succeeds.", opened),
  "close-port": portTool("close", "Close a port or a range when the hook succeeds.", closed),
  "opened-ports": {
    summary: "List the ports that this unit has opened.",
    flags: { endpoints: { help: "show the endpoints of each" } },
    prints: true,
    run: ({ context, flags }) =>
      context.ports.toSorted(compareRanges).map(flags.has("endpoints") ? withEndpoints : formatPortRange),
  },
};
