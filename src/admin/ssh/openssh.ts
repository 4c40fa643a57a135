/** The arguments that take the user's own `ssh` to a machine, trusting only the host keys that its agent reported. */
import { writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { readKey } from "../../base/authorized-keys.ts";
import { machineTag } from "../../base/names.ts";
import { runOpenSsh, SshError, shellWords } from "../../host/ssh.ts";
import { parseDestination } from "../../host/ssh-destination.ts";
import type { SshHost } from "../../protocol/ssh.ts";
import { hasAnswered, noteAnswer } from "./answered.ts";
import { noAddress } from "./diagnosis.ts";
import { among, type Option, spell } from "./words.ts";

const mostAddressesTried = 4;

export interface Login {
  readonly host: SshHost;
  readonly user: string;
  /** What the host's keys are filed under, and so what ssh calls it when it refuses them. */
  readonly alias: string;
  readonly address: string;
  /** ssh takes the first value that it gets, so the user's options go between these two. */
  readonly fixed: readonly string[];
  readonly defaults: readonly string[];
  readonly via: Login | undefined;
}

export interface Terms {
  /** Private, and there until ssh has ended. */
  readonly folder: string;
  readonly checksHostKeys: boolean;
  /** OpenSSH's, as in 902 for 9.2. */
  readonly version: number;
  /** The user's, as `ssh` spells them. */
  readonly options: readonly Option[];
}

const settings = (...lines: string[]): string[] => lines.flatMap((line) => ["-o", line]);
const literal = (text: string): string => text.replaceAll("%", "%%");
const unattended = ["-T", ...settings("RemoteCommand=none", "ClearAllForwardings=yes", "PermitLocalCommand=no")];

export async function openSshVersion(): Promise<number> {
  const [, major, minor] = /OpenSSH\D*(\d+)\.(\d+)/.exec((await runOpenSsh("ssh", ["-V"])).stderr) ?? [];
  return Number(major ?? 0) * 100 + Number(minor ?? 0);
}

function trust({ hostKeys }: SshHost, alias: string, { folder, checksHostKeys, version }: Terms): string[] {
  const file = join(folder, alias);
  // A machine's words are not trusted to be one key each.
  const keys = hostKeys.flatMap((line) => readKey(line)?.key ?? []);
  writeFileSync(file, keys.map((key) => `${alias} ${key}\n`).join(""));
  return settings(
    `HostKeyAlias=${alias}`,
    `StrictHostKeyChecking=${checksHostKeys ? "yes" : "no"}`,
    `UserKnownHostsFile="${checksHostKeys ? literal(file).replace(/["\\]/g, "\\$&") : "/dev/null"}"`,
    "GlobalKnownHostsFile=/dev/null",
    ...(version >= 805 ? ["KnownHostsCommand=none"] : []),
    "VerifyHostKeyDNS=no",
    "CheckHostIP=no",
    "UpdateHostKeys=no",
  );
}

/** A machine on the way gets the user's identities, but not the options that describe the target. */
function optionsOnTheWay(options: readonly Option[]): Option[] {
  const isIdentity = ({ value = "" }: Option): boolean => /^(identit|certificatefile|batchmode)/i.test(value);
  return [...among(options, "FIiq"), ...among(options, "o").filter(isIdentity)];
}

function through({ fixed, defaults, address }: Login, options: readonly Option[]): string[] {
  const words = ["ssh", ...fixed, ...unattended, ...spell(options), ...defaults];
  return settings(`ProxyCommand=${literal(shellWords(words))} -W '[%h]:%p' -- ${literal(shellWords([address]))}`);
}

/** Goes as far as the host key, and offers no key of the user's. */
async function answers({ fixed, defaults, address }: Login, options: readonly Option[]): Promise<boolean> {
  const brief = settings("BatchMode=yes", "PreferredAuthentications=none", "ConnectTimeout=5", "LogLevel=INFO");
  const args = [...fixed, ...unattended, ...brief, ...spell(among(options, "46BFJbop")), ...defaults];
  const { code, stderr } = await runOpenSsh("ssh", [...args, "--", address, "true"]);
  return code === 0 || new SshError(address, stderr).fault === "denied";
}

/** Uses the first address at which the machine itself answers. If none does, ssh is left to say why of the first. */
export async function loginTo(host: SshHost, user: string | undefined, terms: Terms): Promise<Login> {
  const onTheWay = optionsOnTheWay(terms.options);
  const via = host.via && (await loginTo(host.via, undefined, { ...terms, options: onTheWay }));
  const alias = `${host.model}.${machineTag(host.machine)}`.replace(/[^\w.-]/g, "-");
  const fixed = [...trust(host, alias, terms), ...(user ? ["-l", user] : []), ...(via ? through(via, onTheWay) : [])];
  const defaults = [
    ...["-l", host.user],
    // A connection that is already open was not checked against these keys.
    ...settings("ControlPath=none", "PasswordAuthentication=no", "ConnectTimeout=15", "ServerAliveInterval=30"),
    ...(terms.checksHostKeys ? [] : settings("LogLevel=ERROR")),
  ];
  const added = host.destination === undefined ? undefined : parseDestination(host.destination);
  const port = added?.port ? ["-p", added.port] : [];
  // The name that a host was added by may be an alias, which only this client's own ssh can follow.
  const addresses = new Set([...(added && !via ? [added.host] : []), ...host.addresses.filter(isIP)]);
  const logins = [...addresses].slice(0, mostAddressesTried).map(
    (address): Login => ({
      host,
      user: user ?? host.user,
      alias,
      address,
      fixed,
      defaults: [...defaults, ...port],
      via,
    }),
  );
  const [first, second] = logins;
  if (!first) throw noAddress(host);
  if (!second) return first;
  const probe = ({ address }: Login): unknown => [
    host.hostKeys,
    terms.checksHostKeys,
    terms.options,
    via?.address,
    address,
  ];
  const recent = logins.find((login) => hasAnswered(probe(login)));
  if (recent) return recent;
  for (const login of logins) {
    if (!(await answers(login, terms.options))) continue;
    noteAnswer(probe(login));
    return login;
  }
  return first;
}
