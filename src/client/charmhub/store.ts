/** Which store is asked, and how. */
import { join } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import type { Config } from "../../charm/definition.ts";
import type { Variables } from "../../host/proxy.ts";
import { defaultStoreUrl, proxyVariablesOf } from "../../model/model-config.ts";
import type { Connection } from "../connection.ts";
import { clientFolder } from "../state.ts";

export interface Progress {
  /** Runs a download, which reports how many of its bytes have come. */
  download(label: string, size: number, work: (arrived: (bytes: number) => void) => Promise<void>): Promise<void>;
  retrying(message: string): void;
}

export interface Store {
  /** With no slash at its end. */
  readonly url: string;
  /** In place of the environment's. */
  readonly proxies?: Variables | undefined;
  /** A folder, and the size to which it is trimmed. */
  readonly cache: string;
  readonly cacheBytes: number;
  /** Before the second try. Each later pause is twice the last. */
  readonly pauseMs: number;
  /** A request fails when nothing has come for this long. */
  readonly silenceMs: number;
  readonly progress?: Progress | undefined;
}

/** A new layout takes a new folder, so no release reads or trims another's files. */
const cacheFormat = 1;

export function cacheIn(folder: string): string {
  return join(folder, "cache", `charmhub-${cacheFormat}`);
}

/** As in Juju, `CHARMHUB_URL` replaces the default. */
export function storeAt(given: string | undefined, options: Partial<Store> = {}): Store {
  const url = given || process.env.CHARMHUB_URL || defaultStoreUrl;
  if (!/^https?:\/\/[^?#]+$/.test(url) || !URL.canParse(url)) {
    // It may hold a password, so it is not quoted.
    throw new GrigriError("invalid", `${given ? "charmhub-url" : "CHARMHUB_URL"} is not the address of a store`, {
      hint: `write it as in ${defaultStoreUrl}`,
    });
  }
  return {
    url: url.replace(/\/+$/, ""),
    cache: cacheIn(clientFolder()),
    cacheBytes: 2 * 2 ** 30,
    pauseMs: 500,
    silenceMs: 30_000,
    ...options,
  };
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
