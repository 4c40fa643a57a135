/** `ssh` and `scp`: through OpenSSH, or straight into a machine of the local cloud. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isatty } from "node:tty";
import { GrigriError } from "../../base/errors.ts";
import { machineTag } from "../../base/names.ts";
import { shellWords } from "../../host/ssh.ts";
import type { SshRoute } from "../../protocol/ssh.ts";
import { runAttached } from "./attached.ts";
import { diagnose } from "./diagnosis.ts";
import { type Login, loginTo, openSshVersion, type Terms } from "./openssh.ts";
import transportScript from "./scp-transport.sh";
import { among, escapeForShell, type Location, type Option, spell, type Target } from "./words.ts";

export type Route = Exclude<SshRoute, { kind: "pending" }>;
type LocalRoute = Extract<Route, { kind: "local" }>;

export interface Visit {
  readonly options: readonly Option[];
  readonly checksHostKeys: boolean;
  routeTo(target: Target): Promise<Route>;
}

export type Ending = Readonly<{ status: number; failure?: GrigriError | undefined }>;

/** What ssh exits with when the failure is its own. */
const sshFailed = 255;
/** Options of ssh that ask for more than a session. The others are about a connection, and so change nothing locally. */
const needSshd = "ADGJLMNOQRVWXYZfsw";
const inShell = ["sh", "-c", 'exec "$SHELL" -c "$1"', "sh"];

async function withTerms(visit: Visit, work: (terms: Terms) => Promise<Ending>): Promise<Ending> {
  const version = await openSshVersion();
  const folder = mkdtempSync(join(tmpdir(), "grigri-ssh-"));
  try {
    return await work({ ...visit, folder, version });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function entrance({ settings, mark }: LocalRoute, user: string | undefined): Promise<string[]> {
  const { openLocalCloud } = await import("../../clouds/local/index.ts");
  return openLocalCloud(settings).entrance({ mark, id: null }, user);
}

async function enter(route: LocalRoute, { options }: Visit, session: Session): Promise<Ending> {
  const forwards = among(options, "o").filter(({ value = "" }) => /^(local|remote|dynamic)forward/i.test(value));
  const [refused] = [...among(options, needSshd), ...forwards];
  if (refused) {
    throw new GrigriError("unsupported", `ssh's option -${refused.letter} needs an sshd, which a local machine lacks`, {
      hint: 'to reach a unit\'s port from this host, use "grigri expose"',
    });
  }
  const door = await entrance(route, session.target.user ?? among(options, "l")[0]?.value);
  const asked = among(options, "tT").at(-1)?.letter;
  const pty = asked ? asked === "t" : session.pty;
  // A namespace machine cannot see the host's terminals, so it gets one of its own.
  const needsTerminal = pty && (route.settings.isolation === "namespaces" || !isatty(0));
  const command = session.command || 'exec "$SHELL" -l';
  const words = needsTerminal ? ["script", "-qec", command, "/dev/null"] : [...inShell, command];
  return runAttached([...door, ...words], { hasInput: among(options, "n").length === 0 });
}

export interface Session {
  readonly target: Target;
  /** Empty for a login shell. */
  readonly command: string;
  readonly pty: boolean;
}

export async function ssh(visit: Visit, session: Session): Promise<Ending> {
  const { target, command, pty } = session;
  const route = await visit.routeTo(target);
  if (route.kind === "local") return enter(route, visit, session);
  return withTerms(visit, async (terms) => {
    const login = await loginTo(route.host, target.user, terms);
    const words = ["ssh", ...login.fixed, pty ? "-tt" : "-T", ...spell(visit.options), ...login.defaults];
    const rest = command ? ["-o", "RemoteCommand=none", "--", login.address, command] : ["--", login.address];
    const { status, said } = await runAttached([...words, ...rest], { listens: true });
    return { status, failure: status === sshFailed ? diagnose([login], said) : undefined };
  });
}

/** scp gives every host the same options, so it connects through a script that knows the way to each. */
export async function scp(visit: Visit, locations: readonly Location[]): Promise<Ending> {
  const routes: (Route | undefined)[] = [];
  for (const { target } of locations) routes.push(target && (await visit.routeTo(target)));
  const port = among(visit.options, "P").map((option) => ({ ...option, letter: "p" }));
  return withTerms({ ...visit, options: [...among(visit.options, "46FJioq"), ...port] }, async (terms) => {
    const has = (letter: string): boolean => among(visit.options, letter).length > 0;
    // The newer protocol needs sftp-server, which comes with sshd.
    const hasLocal = routes.some((route) => route?.kind === "local");
    const usesShell = hasLocal || has("O") || (terms.version < 900 && !has("s"));
    const logins: Login[] = [];
    const cases = new Map<string, string>();
    const wayTo = async (route: Route, user: string | undefined): Promise<string> => {
      if (route.kind === "local") return shellWords([...(await entrance(route, user)), ...inShell]);
      const login = await loginTo(route.host, user, terms);
      logins.push(login);
      return `ssh ${shellWords(login.fixed)} "$@" ${shellWords([...login.defaults, "--", login.address])}`;
    };
    const paths: string[] = [];
    for (const [index, { target, path }] of locations.entries()) {
      const route = routes[index];
      if (!target || !route) {
        paths.push(path);
        continue;
      }
      const host = [machineTag(target.name), target.user].filter(Boolean).join(".");
      if (!cases.has(host)) cases.set(host, await wayTo(route, target.user));
      paths.push(`${host}:${usesShell ? escapeForShell(path) : path}`);
    }
    const transport = join(terms.folder, "transport");
    const lines = [...cases].map(([host, way]) => `  ${host}) exec ${way} "$command" ;;\n`);
    writeFileSync(transport, `#!/bin/sh\n${transportScript}\ncase $host in\n${lines.join("")}esac\n`, { mode: 0o700 });
    const protocol = hasLocal && terms.version >= 807 ? ["-O"] : [];
    // Machines have no keys for each other, so a copy between two passes through this host.
    const relay = routes.at(-1) && routes.slice(0, -1).some(Boolean) ? ["-3"] : [];
    const words = ["scp", "-S", transport, ...spell(visit.options), ...protocol, ...relay, "--", ...paths];
    const { status, said } = await runAttached(words, { listens: true });
    return { status, failure: status === 0 ? undefined : diagnose(logins, said) };
  });
}
