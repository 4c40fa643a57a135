/** The public SSH keys that a user has published on GitHub or Launchpad. */
import { formatKey, readKey } from "../base/authorized-keys.ts";
import { describeError, GrigriError } from "../base/errors.ts";
import { quote } from "../charm/findings.ts";
import { getText } from "../host/http-get.ts";

const sites = {
  gh: { variable: "GRIGRI_GITHUB_URL", url: "https://github.com", path: (user: string) => `/${user}.keys` },
  lp: { variable: "GRIGRI_LAUNCHPAD_URL", url: "https://launchpad.net", path: (user: string) => `/~${user}/+sshkeys` },
};

/** `id` is `gh:USER`, or `lp:USER` or just `USER`. It becomes each key's comment, by which they can be removed. */
export async function importKeys(id: string): Promise<string[]> {
  const [, prefix = "lp", user] = /^(?:(gh|lp):)?([a-z\d][\w.+-]{0,99})$/i.exec(id) ?? [];
  if (!user) throw new GrigriError("invalid", `${quote(id)} names no user`, { hint: "write gh:USER or lp:USER" });
  const site = prefix.toLowerCase() === "gh" ? sites.gh : sites.lp;
  const text = await getText(`${(process.env[site.variable] || site.url).replace(/\/+$/, "")}${site.path(user)}`).catch(
    (cause) => {
      const detail = describeError(cause);
      if (detail === "HTTP 404")
        throw new GrigriError("not-found", `there is no user ${id}`, { hint: "check the spelling" });
      throw new GrigriError("unreachable", `cannot get the SSH keys of ${id}`, {
        detail,
        hint: 'check this host\'s way to the internet and https_proxy, or give the key itself to "grigri add-ssh-key"',
      });
    },
  );
  const keys = text.split("\n").flatMap((line) => readKey(line) ?? []);
  if (keys.length === 0) throw new GrigriError("not-found", `${id} has published no SSH key`);
  return keys.map((key) => formatKey({ ...key, comment: id }));
}
