import { GrigriError } from "../base/errors.ts";

export interface Destination {
  /** Undefined leaves it to the user's SSH configuration, as with the port. */
  readonly user: string | undefined;
  readonly host: string;
  readonly port: string | undefined;
}

const longest = 255;
/** No shell syntax: ssh puts both names into a user's `ProxyCommand`. */
const form = /^(?:(\w[\w.@+-]*)@)?(?:(\w[\w.-]*|\[[\da-f:.]+\])(?::([1-9]\d{0,4}))?|([\da-f]*:[\da-f]*:[\da-f:.]+))$/i;

/** Takes off the `ssh:` or `ssh://` that may come first. */
export function bareDestination(text: string): string {
  return text.replace(/^ssh:(\/\/)?/, "");
}

export function parseDestination(text: string): Destination {
  const [, user, name, port, ipv6] = (text.length <= longest && form.exec(bareDestination(text))) || [];
  const host = name?.replace(/^\[|\]$/g, "") ?? ipv6;
  if (host !== undefined && Number(port ?? 0) <= 65_535) return { user, host, port };
  // What stands between a colon and an @ is likely to be a password.
  const shown = bareDestination(text)
    .replace(/^([^:]*):.*@/s, "$1:...@")
    .slice(0, 80);
  throw new GrigriError("invalid", `${JSON.stringify(shown)} is not an SSH destination`, {
    hint: `write [USER@]HOST[:PORT] in up to ${longest} characters; HOST may be an alias from your SSH configuration`,
  });
}
