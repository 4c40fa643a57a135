/** The steps of a rotation. Each is one transaction, so no crash leaves one half made. */
import type { AuthorityRow } from "./authority-rows.ts";
import type { Moment, World } from "./world.ts";

/** Each costs every handshake one more certificate. */
export const mostRetired = 4;

type Rows = readonly AuthorityRow[];
type Keyed = Readonly<{ cert: string; sealedKey: string }>;

export function newestFirst(rows: Rows): AuthorityRow[] {
  return rows.toSorted((a, b) => b.serial - a.serial);
}

export function inStage(rows: Rows, stage: AuthorityRow["stage"]): AuthorityRow | undefined {
  return rows.find((row) => row.stage === stage);
}

/** What clients and machines are to trust. The signer comes first, for readers that take only one. */
export function trustedOf(rows: Rows): string {
  return `${inStage(rows, "current")?.cert ?? ""}${inStage(rows, "next")?.cert ?? ""}`;
}

/** What follows the server's certificate in a handshake. */
export function linksOf(rows: Rows): string {
  return newestFirst(rows)
    .map(({ stage, link }) => (stage === "next" ? "" : (link ?? "")))
    .join("");
}

export function beginRotation(world: World, current: Keyed, next: Keyed & { link: string }, at: Moment): void {
  const { authorities } = world.tables;
  const fresh = { since: at.wall, users: [] };
  if (authorities.size === 0) authorities.put({ serial: 1, stage: "current", ...current, link: null, ...fresh });
  const serial = (newestFirst(authorities.all())[0]?.serial ?? 0) + 1;
  authorities.put({ serial, stage: "next", ...next, ...fresh });
  publish(world);
}

/** Of the retired authorities, only the `kept` newest still lead to the server. */
export function finishRotation(world: World, kept: number): void {
  const { authorities } = world.tables;
  const [current, next] = [inStage(authorities.all(), "current"), inStage(authorities.all(), "next")];
  if (current && next) {
    authorities.update(current, { stage: "retired", sealedKey: null });
    authorities.update(next, { stage: "current" });
  }
  const rows = newestFirst(authorities.all());
  for (const row of rows.splice(1 + kept)) authorities.delete(row);
  const oldest = rows.at(-1);
  if (oldest?.link) authorities.update(oldest, { link: null });
  publish(world);
}

function publish(world: World): void {
  world.tables.controllers.update(world.controller, { caCert: trustedOf(world.tables.authorities.all()) });
}
