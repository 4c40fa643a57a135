/** What passes from one member to another: a whole installation for a new one, and a release for one that is behind. */
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { get, type IncomingMessage } from "node:http";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { GrigriError } from "../../base/errors.ts";
import { grigriVersion } from "../../base/version.ts";
import type { ControllerFolder, Manifest } from "../../host/controller-folder.ts";
import { ownProgram, type Program, type Release, Releases, releaseOf } from "../../host/upgrade-releases.ts";
import type { MemberKit } from "../../protocol/members.ts";
import type { Berth, Peer } from "../cluster/port.ts";
import { releaseRoute } from "./front.ts";
import { memberHeader, type PeerLink } from "./peer-link.ts";

const service = "grigri-controller.service";
const fetchMs = 60_000;

/** A copy of this member's own installation, but for its manifest. */
export function kitFor(folder: ControllerFolder, manifest: Manifest, berth: Berth): MemberKit {
  if (!manifest.hosted) throw new GrigriError("unsupported", "a local controller has no installation to copy");
  const home = dirname(folder.root);
  const within = (path: string): string[] =>
    (existsSync(path) ? readdirSync(path, { recursive: true, encoding: "utf8" }) : [])
      .map((name) => join(path, name))
      .filter((file) => statSync(file).isFile());
  const copied = [
    ...[join(home, "package.json"), ...within(join(home, "node_modules")), `/etc/systemd/system/${service}`],
    ...(["certificates", "vaultKey", "databaseUrl"] as const).map((file) => folder.path(file)),
    ...within(folder.path("databaseTls")),
  ];
  const theirs: Manifest = { ...manifest, stage: "ready", hosted: { ...manifest.hosted, ...berth } };
  const files: (readonly [string, string | Buffer])[] = [
    ...copied.map((path) => [path, readFileSync(path)] as const),
    ...Object.entries(ownProgram()).map(([name, text]) => [join(home, "dist", `${name}.mjs`), text] as const),
    [folder.path("manifest"), JSON.stringify(theirs)],
  ];
  return { home, service, files: files.map(([path, content]) => [path, Buffer.from(content).toString("base64")]) };
}

export class MemberRelease {
  readonly #releases: Releases;
  readonly #link: PeerLink;
  #first: Release | undefined;

  constructor(folder: ControllerFolder, link: PeerLink) {
    this.#releases = new Releases(folder);
    this.#link = link;
  }

  /** Not one that is still on trial. */
  current(): Release {
    const recorded = this.#releases.record()?.current;
    if (recorded) return recorded;
    this.#first ??= releaseOf(grigriVersion, ownProgram());
    return this.#first;
  }

  /** Makes the peer's release the current one. Resolves to whether this process is then running another. */
  async follow({ name, addresses, release }: Peer): Promise<boolean> {
    const isOther = release.id !== this.current().id;
    const program = isOther ? await this.#fetch(addresses) : ownProgram();
    if (!program || releaseOf(release.version, program).id !== release.id)
      throw new GrigriError("unavailable", `cannot fetch grigri ${release.version} from member ${name}`);
    this.#releases.add(release.version, program);
    this.#releases.save({ current: release });
    return isOther;
  }

  async #fetch(addresses: readonly string[]): Promise<Program | undefined> {
    const socket = await this.#link.dial(addresses);
    if (!socket) return undefined;
    try {
      const headers = { [memberHeader]: this.#link.proof };
      const asked = get({
        createConnection: () => socket,
        path: releaseRoute,
        headers,
        signal: AbortSignal.timeout(fetchMs),
      });
      const [reply] = await once(
        asked.on("error", () => {}),
        "response",
      );
      return ((await json(reply as IncomingMessage)) as { result?: Program }).result;
    } finally {
      socket.destroy();
    }
  }
}
