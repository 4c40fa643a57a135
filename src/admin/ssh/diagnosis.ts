/** Why a login failed, from ssh's words and what the controller knows. */
import { parseKeys } from "../../base/authorized-keys.ts";
import { GrigriError } from "../../base/errors.ts";
import { ownKeys } from "../../client/own-keys.ts";
import { particularCause, SshError } from "../../host/ssh.ts";
import type { SshHost } from "../../protocol/ssh.ts";
import type { Login } from "./openssh.ts";

const nameOf = ({ machine, model }: SshHost): string => `machine ${machine} of model "${model}"`;
const exec = ({ machine, model }: SshHost): string => `grigri exec -m ${model} --machine ${machine} --`;

export function noAddress(host: SshHost): GrigriError {
  return new GrigriError("unreachable", `${nameOf(host)} has no address`, { hint: 'see "grigri machines"' });
}

export function noHostKeys(host: SshHost): GrigriError {
  return new GrigriError("unavailable", `${nameOf(host)} has reported no SSH host key, so it may have no sshd`, {
    hint: `install one, and try again: ${exec(host)} apt-get install -y openssh-server`,
  });
}

function denial({ host }: Login): [string, string] {
  const add = `grigri add-ssh-key -m ${host.model} "$(cat ~/.ssh/id_ed25519.pub)"`;
  if (host.admitted.length === 0) return ["the model has no SSH keys", `add yours: ${add}`];
  if (!parseKeys(ownKeys(() => {})).some(({ data }) => host.admitted.includes(data)))
    return ["none of the usual keys in ~/.ssh is in the model", `name another with -i FILE, or add yours: ${add}`];
  const hint = `the model's keys are for the user ${host.user}, and reach a machine only while its agent is connected`;
  return ["it refuses your key", hint];
}

function explain(login: Login, said: string): readonly [cause: string, hint: string] | undefined {
  const { host, alias, address, via } = login;
  if (said.includes(`key for ${alias} has changed`) || said.includes(`is known for ${alias} and`)) {
    return [
      "its host key is not one that its agent reported",
      `its agent reports a new key within seconds; if this lasts, another host may have its address. Compare: ${exec(host)} ssh-keyscan localhost`,
    ];
  }
  const lines = said.split(/\r?\n/);
  const about = lines.filter((line) => [` ${address} `, `@${address}: `].some((name) => line.includes(name)));
  // The machine on the way tries the connection, and its report names no address.
  const relayed = via && /open failed: connect failed: (.*)/.exec(said)?.[1];
  const fault = new SshError(address, relayed ? `ssh: connect to host: ${relayed}` : about.join("\n")).fault;
  // In a session, a reset is no failure to log in.
  const isAtLogin = fault !== "broken" || said.includes("_exchange_identification");
  const cause = isAtLogin ? particularCause(about.join("\n")) : undefined;
  if (cause) return cause;
  if (fault === "denied") return denial(login);
  if (fault === "refused") return ["no sshd listens there", `look at it: ${exec(host)} systemctl status ssh`];
  if (fault !== "no-answer") return undefined;
  const other = via ? "" : "; --proxy goes through the controller's machine";
  return ["there is no route to it", `check that it is up, and that the setting ssh-allow admits you${other}`];
}

/** Undefined unless ssh blames one of these machines: the words may be those of the user's command. */
export function diagnose(logins: readonly Login[], said: string): GrigriError | undefined {
  const hops = (login: Login | undefined): Login[] => (login ? [...hops(login.via), login] : []);
  for (const login of logins.flatMap(hops)) {
    const [cause, hint] = explain(login, said) ?? [];
    if (cause)
      return new GrigriError("unreachable", `cannot log in to ${nameOf(login.host)} at ${login.address}: ${cause}`, {
        hint,
      });
  }
  return undefined;
}
