/** What `find` and `info` show to people. */
import { own } from "../../base/records.ts";
import { risks } from "../../charm/origin.ts";
import { writeYaml } from "../../charm/yaml.ts";
import type { FindEntry, InfoDocument, RevisionEntry, System } from "../../client/charmhub/browse.ts";
import { formatSize } from "../store.ts";
import { table } from "./table.ts";
import { indent, printable } from "./text.ts";

const systems = (all: readonly System[] = []): string =>
  all.map(({ name, channel }) => `${name}@${channel}`).join(", ");

type Column = readonly [heading: string, cell: (entry: FindEntry) => string | undefined];

export const findColumns: Readonly<Record<string, Column>> = {
  n: ["Name", ({ name }) => name],
  b: ["Bundle", ({ type }) => (type === "bundle" ? "Y" : "-")],
  v: ["Version", ({ version }) => version],
  p: ["Publisher", ({ publisher }) => publisher],
  s: ["Summary", ({ summary }) => summary.trim().split("\n")[0]],
  a: ["Architecture", ({ architectures }) => architectures?.join(",")],
  o: ["OS", ({ os }) => os?.join(",")],
  S: ["Supports", ({ supports }) => systems(supports)],
};

export function renderFound(entries: readonly FindEntry[], letters: string): string {
  const columns = [...letters].map((letter) => findColumns[letter]).filter((column) => column !== undefined);
  return table(
    columns.map(([heading]) => heading),
    entries.map((entry) => columns.map(([, cell]) => cell(entry))),
  );
}

/** A channel with no release of its own follows the one above it, if that has any. */
function channelRows({ type, tracks, channels }: InfoDocument, unicode: boolean): string[][] {
  const [follows, closed] = unicode ? ["↑", "–"] : ["^", "--"];
  const cells = (each: RevisionEntry): string[] => [
    each.version,
    each["released-at"].slice(0, 10),
    `(${each.revision})`,
    formatSize(each.size),
    ...(type === "charm" ? [each.architectures.join(", "), systems(each.bases)] : []),
  ];
  return tracks.flatMap((track) =>
    risks.flatMap((risk, index) => {
      const released = own(channels, track) ?? {};
      const isFed = risks.slice(0, index).some((safer) => released[safer]);
      const rows = released[risk]?.map(cells) ?? [[isFed ? follows : closed]];
      return rows.map((row, line) => [line === 0 ? `${track}/${risk}:` : "", ...row]);
    }),
  );
}

export function renderInfo(info: InfoDocument, style: { unicode: boolean; config: boolean }): string {
  const { name, publisher, summary, description, charm } = info;
  const facts = {
    name,
    publisher,
    summary,
    description: description.trim(),
    "store-url": info["store-url"],
    [`${info.type}-id`]: info.id,
    supports: charm && systems(info.supports),
    tags: info.tags?.join(", "),
    subordinate: charm && (charm.subordinate ?? false),
    relations: charm?.relations,
    charms: info.bundle?.charms.map((each) => each.name),
  };
  const yaml = (value: object): string =>
    writeYaml(JSON.parse(JSON.stringify(value, (_, each) => (each === "" ? undefined : each))));
  const rows = channelRows(info, style.unicode);
  const lines = table(Array<string>(7).fill(""), rows).slice(1);
  const channels = rows.length > 0 ? `channels: |\n${indent(lines)}` : "";
  const config = style.config && charm?.config ? writeYaml({ config: { settings: charm.config.options } }) : "";
  return printable(yaml(facts) + channels + config);
}
