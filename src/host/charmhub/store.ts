/** Which store is asked, and how. */
import { GrigriError } from "../../base/errors.ts";
import type { Variables } from "../proxy.ts";

export interface Progress {
  /** Runs a download, which reports how many of its bytes have come. */
  download(label: string, size: number, work: (arrived: (bytes: number) => void) => Promise<void>): Promise<void>;
  retrying(message: string): void;
}

export interface StoreLink {
  /** With no slash at its end. */
  readonly url: string;
  /** In place of the environment's. */
  readonly proxies?: Variables | undefined;
  /** Before the second try. Each later pause is twice the last. */
  readonly pauseMs: number;
  /** A request fails when nothing has come for this long. */
  readonly silenceMs: number;
  readonly progress?: Progress | undefined;
}

/** As in Juju, `CHARMHUB_URL` replaces the default. */
export function linkTo(given: string | undefined, usual: string): StoreLink {
  const url = given || process.env.CHARMHUB_URL || usual;
  if (!/^https?:\/\/[^?#]+$/.test(url) || !URL.canParse(url)) {
    // It may hold a password, so it is not quoted.
    throw new GrigriError("invalid", `${given ? "charmhub-url" : "CHARMHUB_URL"} is not the address of a store`, {
      hint: `write it as in ${usual}`,
    });
  }
  return { url: url.replace(/\/+$/, ""), pauseMs: 500, silenceMs: 30_000 };
}
