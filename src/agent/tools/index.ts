/** The table of hook tools. A tool added to it is linked, parsed and given its `--help`. */

import { describeError, hasCode } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import type { ToolIo, ToolResult } from "../ports.ts";
import { payloadTools, refusals } from "./absent.ts";
import { actionTools } from "./actions.ts";
import { parseArguments } from "./arguments.ts";
import type { HookContext } from "./context.ts";
import { credentialTools } from "./credential.ts";
import { leadershipTools } from "./leadership.ts";
import { machineTools } from "./machine.ts";
import { networkTools } from "./network.ts";
import { portTools } from "./open-ports.ts";
import { formatOf, render } from "./output.ts";
import { relationTools } from "./relations.ts";
import { resourceTools } from "./resources.ts";
import { secretTools } from "./secrets.ts";
import { storageTools } from "./storage.ts";
import { badArgument, type Flag, type Tool, type Tools } from "./tool.ts";
import { unitTools } from "./unit.ts";

const tools: Tools = {
  ...unitTools,
  ...relationTools,
  ...leadershipTools,
  ...networkTools,
  ...portTools,
  ...storageTools,
  ...credentialTools,
  ...actionTools,
  ...machineTools,
  ...payloadTools,
  ...resourceTools,
  ...secretTools,
};

export const toolNames: readonly string[] = [...new Set([...Object.keys(tools), ...refusals.keys()])];

export const staleContext: ToolResult = failed(1, "the hook that this call belongs to is over");

export const helpFlag: Flag = { short: "h", help: "show this help" };
const printerFlags: Readonly<Record<string, Flag>> = {
  format: { value: "FORMAT", help: "smart (the default), json or yaml" },
  output: { short: "o", value: "FILE", help: "write to a file instead of standard output" },
};
const writerFlags: Readonly<Record<string, Flag>> = {
  format: { value: "FORMAT", help: "has no effect, as this tool prints nothing" },
};

export async function callTool(
  context: HookContext,
  name: string,
  argv: readonly string[],
  io: ToolIo,
): Promise<ToolResult> {
  const tool = own(tools, name);
  if (tool === undefined) return failed(1, refusals.get(name) ?? `unknown hook tool "${name}"`);
  try {
    const known = { ...tool.flags, ...(tool.prints ? printerFlags : writerFlags), help: helpFlag };
    const { args, flags } = parseArguments(argv, known);
    if (flags.has("help")) return printed(help(name, tool, known) + (tool.moreHelp?.(context) ?? ""));
    const extra = args.slice(tool.args?.most ?? 0);
    if (extra.length > 0) throw badArgument(`unrecognized args: [${extra.map((arg) => `"${arg}"`).join(" ")}]`);
    const format = tool.prints && formatOf(flags);
    const value = await tool.run({ context, args, flags, io });
    const text = tool.verbatim ? String(value) : format ? await render(value, format) : "";
    const file = flags.get("output");
    if (!file) return printed(text);
    await io.writeFile(file, text);
    return printed("");
  } catch (error) {
    return failed(hasCode(error, "usage") ? 2 : 1, describeError(error));
  }
}

function printed(stdout: string): ToolResult {
  return { code: 0, stdout, stderr: "" };
}

function failed(code: number, message: string): ToolResult {
  return { code, stdout: "", stderr: `ERROR ${message}\n` };
}

export function help(
  name: string,
  tool: Pick<Tool, "summary" | "args">,
  flags: Readonly<Record<string, Flag>>,
): string {
  const options = Object.entries(flags).map(([long, flag]) => {
    const spelling = `${flag.short ? `-${flag.short}, ` : ""}--${long} ${flag.value ?? ""}`;
    return `  ${spelling.padEnd(24)}${flag.help}\n`;
  });
  const usage = `${name} [options] ${tool.args?.usage ?? ""}`.trimEnd();
  return `Usage: ${usage}\n\n${tool.summary}\n\nOptions:\n${options.join("")}`;
}
