import type { Strings } from "../base/records.ts";
import type { Proxies } from "../model/model-config.ts";

/** What a model's settings ask of each of its machines. Empty text asks for nothing. */
export interface MachineSettings {
  readonly authorizedKeys: readonly string[];
  /** For login shells. */
  readonly proxies: Proxies;
  readonly apt: Proxies & { readonly mirror: string };
  readonly snap: Readonly<{ http: string; https: string; store: string; storeUrl: string; assertions: string }>;
  /** Whether to update package lists, and packages, before the first hook. Null: if cloud-init has just set it up. */
  readonly refresh: boolean | null;
  readonly upgrade: boolean | null;
}

/** Each in both cases, since programs differ in which they read. With no proxy there are none. */
export function proxyEnvironment({ http, https, ftp, none }: Proxies): Strings {
  if (!http && !https && !ftp) return {};
  const variables = Object.entries({ http_proxy: http, https_proxy: https, ftp_proxy: ftp, no_proxy: none });
  return Object.fromEntries(
    variables.flatMap(([name, value]) => (value ? [name, name.toUpperCase()].map((each) => [each, value]) : [])),
  );
}
