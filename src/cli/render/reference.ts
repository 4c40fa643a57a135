/** The part of docs/cli.md that is made from the commands' help. */
import { type Catalogue, globalFlags } from "../command.ts";
import { commandHelp, flagList } from "./help.ts";

const marker = '<!-- "npm run docs" writes the rest of this page from the help of each command. -->';

function fenced(text: string): string {
  return `\`\`\`text\n${text.trimEnd()}\n\`\`\``;
}

/** Keeps what stands above the marker. */
export async function withReference(page: string, catalogue: Catalogue): Promise<string> {
  const [written = ""] = page.split(marker);
  const groups = Object.entries(catalogue).filter(([, group]) => Object.keys(group).length > 0);
  const index = groups.map(([heading, group]) => {
    const links = Object.keys(group).map((name) => `[${name}](#grigri-${name})`);
    return `- **${heading}:** ${links.join(", ")}`;
  });
  const parts = [written.trimEnd(), marker, "## Reference", index.join("\n")];
  parts.push("Every command takes these flags:", fenced(flagList(globalFlags)));
  for (const [name, { load, aliases = [] }] of groups.flatMap(([, group]) => Object.entries(group)))
    parts.push(`### grigri ${name}`, fenced(commandHelp({ name, aliases, command: (await load()).command })));
  return `${parts.join("\n\n")}\n`;
}
