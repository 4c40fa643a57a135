import { packageFile } from "../../host/installation.ts";
import { type Catalogue, globalFlags } from "../command.ts";
import type { FoundCommand } from "../find-command.ts";
import { type Flags, spellingsOf } from "../flags.ts";

function columns(rows: readonly (readonly [string, string])[], width: number): string {
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

export function flagList(flags: Flags): string {
  const rows = Object.entries(flags).map(([name, flag]): [string, string] => {
    const value = flag.optional ? `[${flag.placeholder}]` : (flag.placeholder ?? "");
    return [`${spellingsOf(name, flag).join(", ")} ${value}`.trim(), flag.help];
  });
  return columns(rows, Math.max(...rows.map(([left]) => left.length)));
}

export function commandHelp({ name, aliases, command }: FoundCommand): string {
  const sections = [
    `Usage: grigri ${name} [FLAGS] ${command.arguments ?? ""}`.trim(),
    command.summary,
    command.details,
    Object.keys(command.flags).length > 0 && `Flags:\n${flagList(command.flags)}`,
    `Examples:\n${command.examples.map((example) => `  grigri ${name} ${example}`.trimEnd()).join("\n")}`,
    aliases.length > 0 && `Also known as: ${aliases.join(", ")}`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

export async function overview(catalogue: Catalogue): Promise<string> {
  const width = Math.max(...Object.values(catalogue).flatMap((group) => Object.keys(group).map((name) => name.length)));
  const groups = Object.entries(catalogue).map(async ([heading, group]) => {
    const rows = Object.entries(group).map(async ([name, { load }]) => [name, (await load()).command.summary] as const);
    return `${heading}:\n${columns(await Promise.all(rows), width)}`;
  });
  const firstSteps = [
    "bootstrap local",
    "add-model shop",
    `deploy ${packageFile("examples/bundle.yaml")}`,
    "wait",
    "status",
  ];
  const sections = [
    "Usage: grigri COMMAND [FLAGS] [ARGUMENTS]",
    "grigri deploys and operates Juju charms and bundles. To begin:",
    firstSteps.map((step) => `  grigri ${step}`).join("\n"),
    ...(await Promise.all(groups)),
    `Flags for every command:\n${flagList(globalFlags)}`,
    'Run "grigri help COMMAND" for a command\'s flags and examples.',
  ];
  return `${sections.join("\n\n")}\n`;
}
