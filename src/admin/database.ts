/** What a client does with a controller's PostgreSQL database: check it before a bootstrap, and empty it at the end. */
import { type Check, check } from "../base/checks.ts";
import { dropByHand, isSameDatabase, parseDatabaseUrl, withPassword } from "../base/database-url.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import { newUuid } from "../base/ports.ts";
import { systemRandom } from "../host/system.ts";
import type { SharedStore } from "../store/postgres/shared-store.ts";
import type { Removal } from "./dismantle.ts";
import type { KeptController } from "./folder.ts";
import type { Reporter } from "./reporter.ts";

export const databaseKey = "database-url";

export async function withStore<T>(
  url: string,
  controller: string,
  work: (store: SharedStore) => Promise<T>,
): Promise<T> {
  const store = new (await import("../store/postgres/shared-store.ts")).SharedStore(url, controller);
  return work(store).finally(() => store.close());
}

/** Other users of a host can read a command line, so a password is better left out of it. */
export function readDatabaseUrl(
  given: string,
  reporter: Pick<Reporter, "warn"> & { hide?(secret: string): void },
): string {
  const url = withPassword(given, process.env.PGPASSWORD);
  const { password } = parseDatabaseUrl(url);
  for (const form of [password, encodeURIComponent(password)]) reporter.hide?.(form);
  if (password && process.argv.some((word) => word.includes(url))) {
    process.title = "grigri";
    reporter.warn(
      "the database's password was on the command line; next time, give it in PGPASSWORD or a --config file",
    );
  }
  return url;
}

/** For a hosted controller. */
export function requireRemote(url: string): void {
  const { host, shown } = parseDatabaseUrl(url);
  if (!/^(\/|127\.|::1$|localhost$)/.test(host)) return;
  throw new GrigriError("invalid", `the controller's instance could not reach ${shown}`, {
    hint: "name the server by an address that both this host and the cloud's instances can reach",
  });
}

export function checkDatabase(url: string, isHosted: boolean): Promise<Check> {
  return check("database", async () => {
    const { shown } = parseDatabaseUrl(url);
    if (isHosted) requireRemote(url);
    // To a controller that does not exist yet, any tables are another's.
    await withStore(url, newUuid(systemRandom), (store) => store.exists());
    return `${shown} is free`;
  });
}

/**
 * Saves a hosted controller's URL for the teardown, which outlasts it. The controller answers a repeated move without
 * trying the password, so a saved URL gives way only to one that works from here.
 */
export async function keepUrl(
  { folder, manifest }: KeptController,
  url: string,
  reporter: Pick<Reporter, "warn">,
): Promise<void> {
  const saved = folder.databaseUrl();
  const isKnown = saved !== undefined && isSameDatabase(saved, url);
  if (!isKnown) folder.saveDatabaseUrl(url);
  try {
    await withStore(url, manifest.uuid, (store) => store.exists());
  } catch (error) {
    const outcome = isKnown ? "it keeps the URL that it had" : "its teardown must, to drop the tables";
    return reporter.warn(
      `this client cannot log in with that URL, and ${outcome}: ${describeError(error)}; to give it another password, repeat this command`,
    );
  }
  if (isKnown) folder.saveDatabaseUrl(url);
}

/** No member runs any more. Rejects as `leftovers` if the tables may still be there, unless they are abandoned. */
export async function dropTables({ folder, manifest }: KeptController, abandon: boolean): Promise<Removal> {
  const url = folder.databaseUrl();
  if (url === undefined) return { notes: [], abandoned: [] };
  const { shown } = parseDatabaseUrl(url);
  try {
    await withStore(url, manifest.uuid, (store) => store.drop());
    return { notes: [`the schema grigri was dropped from ${shown}; the database and its user stay`], abandoned: [] };
  } catch (error) {
    // It is another's by now, so nothing of ours is left in it.
    if (error instanceof GrigriError && error.code === "conflict") return { notes: [], abandoned: [] };
    const message = `the schema grigri in ${shown}: ${describeError(error)}`;
    if (abandon) return { notes: [], abandoned: [message] };
    throw new GrigriError("leftovers", `cannot drop the tables of controller "${manifest.name}"`, {
      problems: [{ message, hint: error instanceof GrigriError ? error.hint : undefined }],
      hint: `put that right and run this command again; or add --abandon, and ${dropByHand}`,
    });
  }
}
