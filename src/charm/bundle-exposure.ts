/** An application's `expose` and `exposed-endpoints`. */
import { parseCidr } from "../base/cidr.ts";
import { closest } from "../base/suggest.ts";
import type { BundleApplication } from "./bundle.ts";
import { quote } from "./findings.ts";
import { type Field, type Fields, get, type Tree, type TreeReader } from "./tree.ts";

const cidrsKey = "expose-to-cidrs";
const mostNetworks = 100;

/** No networks means anyone, so what would only be warned of elsewhere is a problem here. */
function networksOf(read: TreeReader, endpoint: string, { at, value }: Field): string[] {
  const { findings } = read;
  const hint = `list networks under "${cidrsKey}", or write {} for anyone`;
  if (value.kind === "null") findings.problem(at, `exposed endpoint ${quote(endpoint)} has no value`, hint);
  const fields = read.map(value, `exposed endpoint ${quote(endpoint)}`);
  for (const [key, field] of fields) {
    if (key === "expose-to-spaces") findings.unsupported(field.at, `"${key}" is not supported`, hint);
    else if (key !== cidrsKey)
      findings.problem(
        field.at,
        `unknown key ${quote(key)}`,
        closest(key, [cidrsKey]) ? `did you mean "${cidrsKey}"?` : hint,
      );
    else if (field.value.kind === "null") findings.problem(field.at, `"${key}" has no value`, hint);
  }
  const entries = read.oneOrMore(get(fields, cidrsKey), `"${cidrsKey}"`);
  if (entries.length > mostNetworks)
    findings.problem(at, `${quote(endpoint)} is exposed to over ${mostNetworks} networks`, "use fewer, wider ones");
  return entries.flatMap((entry) => {
    if (entry.kind === "null") findings.problem(entry.at, "this network is empty", "fill it in, or remove it");
    return read.parsed(entry, "a network", parseCidr) ?? [];
  });
}

export function readExposure(read: TreeReader, fields: Fields): Pick<BundleApplication, "expose" | "exposedEndpoints"> {
  const expose = read.flag(get(fields, "expose"), '"expose"') ?? false;
  const endpoints = [...read.map(get(fields, "exposed-endpoints"), '"exposed-endpoints"')];
  const [first] = endpoints;
  if (!first) return { expose };
  if (expose) {
    const hint = 'add "expose: false" beside it; the endpoint "" stands for all of them';
    read.findings.problem(first[1].at, '"exposed-endpoints" cannot be combined with "expose: true"', hint);
  }
  const entries = endpoints.map(([endpoint, field]) => [endpoint, networksOf(read, endpoint, field)]);
  return { expose, exposedEndpoints: Object.fromEntries(entries) };
}

/** Whether `exposed-endpoints` says more than `readExposure` returns. */
export function namesSpaces(tree: Tree): boolean {
  const endpoints = tree.kind === "map" ? [...tree.fields.values()] : [];
  return endpoints.some(({ value }) => value.kind === "map" && value.fields.has("expose-to-spaces"));
}
