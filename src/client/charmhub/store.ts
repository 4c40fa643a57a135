/** The store as a client sees it: with a cache. */
import { join } from "node:path";
import type { Config } from "../../charm/definition.ts";
import { linkTo, type StoreLink } from "../../host/charmhub/store.ts";
import { defaultStoreUrl, proxyVariablesOf } from "../../model/model-config.ts";
import type { Connection } from "../connection.ts";
import { clientFolder } from "../state.ts";

export interface Store extends StoreLink {
  /** A folder, and the size to which it is trimmed. */
  readonly cache: string;
  readonly cacheBytes: number;
}

/** A new layout takes a new folder, so no release reads or trims another's files. */
const cacheFormat = 1;

export function cacheIn(folder: string): string {
  return join(folder, "cache", `charmhub-${cacheFormat}`);
}

export function storeAt(given: string | undefined, options: Partial<Store> = {}): Store {
  return { ...linkTo(given, defaultStoreUrl), cache: cacheIn(clientFolder()), cacheBytes: 2 * 2 ** 30, ...options };
}

/** It is the client that dials, so the model's proxies apply only if the client's environment says nothing of any. */
export async function storeOfModel(
  connection: Pick<Connection, "call">,
  model: string,
  options: Partial<Store> = {},
): Promise<Store> {
  const settings = Object.entries(await connection.call("model-config", { model }));
  const config: Config = Object.fromEntries(
    settings.filter(([, { source }]) => source !== "default").map(([key, { value }]) => [key, value]),
  );
  const hasOwn = Object.entries(process.env).some(([name, value]) => value && /^(https?|no)_proxy$/i.test(name));
  const proxies = hasOwn ? undefined : proxyVariablesOf(config);
  return storeAt(`${config["charmhub-url"] ?? ""}`, { proxies, ...options });
}
