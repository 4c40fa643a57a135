/** A daemon whose state is in PostgreSQL: it stands by, and opens the service once it holds the lease. */
import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { asGrigriError, describeError, GrigriError } from "../../base/errors.ts";
import { compareNames } from "../../base/names.ts";
import type { Cancel, Clock } from "../../base/ports.ts";
import { same } from "../../base/records.ts";
import type { ControllerFolder, Manifest } from "../../host/controller-folder.ts";
import { ownProgram } from "../../host/upgrade-releases.ts";
import type { MemberKit } from "../../protocol/members.ts";
import { type Member, SharedStore } from "../../store/postgres/shared-store.ts";
import type { Tenure } from "../../store/postgres/tenure.ts";
import { leaseMs, standForElection } from "../cluster/candidacy.ts";
import { type Berth, type Cluster, lostAfterMs, type Peer } from "../cluster/port.ts";
import { Front, type Standing } from "./front.ts";
import { kitFor, MemberRelease } from "./member-program.ts";
import type { Note } from "./output.ts";
import { PeerLink } from "./peer-link.ts";

/** How long the others leave the lease to a member that is starting another release. */
const handOverMs = 60_000;

export interface MemberParts {
  readonly folder: ControllerFolder;
  readonly manifest: Manifest;
  readonly clock: Clock;
  readonly note: Note;
  /** In PEM. */
  authorities(): string;
  /** A standby's work after each look. */
  keepUp(store: SharedStore): Promise<void>;
  /** Resolves once the service has loaded the model. */
  takeOver(tenure: Tenure): Promise<void>;
  /** Ends this process at once, and has another start. */
  restart(why: string): void;
}

export class Membership implements Cluster, Standing {
  readonly self: string;
  readonly front: Front;
  readonly #parts: MemberParts;
  readonly #name: string;
  readonly #store: SharedStore;
  readonly #release: MemberRelease;
  #moved = (): void => {};
  #addresses: readonly string[] = [];
  #peers: readonly Peer[] = [];
  #owner: Readonly<{ term: number; addresses: readonly string[]; ending: AbortController }> | undefined;
  #trouble: Readonly<{ error: GrigriError; since: number }> | undefined;
  #tenure: Tenure | undefined;
  #loaded = false;
  #following = false;
  #stopped = false;
  #stopLooking: Cancel = () => {};

  constructor(url: string, parts: MemberParts) {
    const { folder, manifest } = parts;
    const file = folder.memberFile();
    this.self = file?.id ?? randomUUID();
    if (!file?.id) folder.saveMemberFile({ ...file, id: this.self });
    this.#parts = parts;
    this.#name = folder.memberName();
    this.#store = new SharedStore(url, manifest.uuid);
    const link = new PeerLink(folder, parts.authorities);
    this.#release = new MemberRelease(folder, link);
    this.front = new Front(this, link);
  }

  /** Resolves after a first look, and if that won the lease, the load. With `mustOwn`, anything less is a failure. */
  async start(addresses: readonly string[], mustOwn: boolean): Promise<void> {
    const { clock, manifest, note, takeOver, restart } = this.#parts;
    this.#addresses = addresses;
    if (manifest.stage === "bootstrapping") await this.#store.create();
    let started = false;
    await new Promise<void>((resolve, reject) => {
      this.#stopLooking = standForElection(clock, {
        look: () => this.#look(),
        acquire: () => this.#store.acquire(this.#member(), leaseMs),
        won: (tenure) => {
          note(`holding the lease, in term ${tenure.term}`);
          this.#tenure = tenure;
          this.#forward(undefined);
          // Only the end of the process is sure to stop a cloud's call of many steps, half-way.
          tenure.lost.addEventListener("abort", () => this.#stopped || restart(describeError(tenure.lost.reason)));
          const failed = async (error: unknown): Promise<void> => {
            await this.stop(false);
            if (started || (!mustOwn && asGrigriError(error).code === "unavailable"))
              restart(`cannot take over: ${describeError(error)}`);
            else reject(error);
          };
          takeOver(tenure).then(() => {
            this.#loaded = true;
            resolve();
          }, failed);
        },
        looked: (failure) => {
          this.#noteTrouble(failure);
          if (this.#tenure) return;
          if (mustOwn) reject(failure ?? new GrigriError("conflict", "another member has taken over"));
          else resolve();
        },
      });
    });
    started = true;
  }

  /** With `keepLease`, the next process of this folder has a while to take it up. */
  async stop(keepLease: boolean): Promise<void> {
    this.#stopped = true;
    this.#stopLooking();
    if (keepLease && this.#tenure?.held()) await this.#store.acquire(this.#member(), handOverMs);
    else await this.#tenure?.release();
    this.#store.close();
  }

  get database(): string {
    return this.#store.url.shown;
  }

  /** Of every member: this one's first, then those of the others, lost ones last. */
  addresses(): string[] {
    const rank = ({ silentMs }: Peer): number => Number(silentMs >= lostAfterMs);
    const others = this.#peers.toSorted((a, b) => rank(a) - rank(b)).flatMap(({ addresses }) => addresses);
    return [...new Set([...this.#addresses, ...others])];
  }

  peers(): readonly Peer[] {
    return this.#peers;
  }

  onMove(listener: () => void): void {
    this.#moved = listener;
  }

  retire(id: string): Promise<void> {
    return this.#store.retire(id);
  }

  kit(berth: Berth): MemberKit {
    return kitFor(this.#parts.folder, this.#parts.manifest, berth);
  }

  isServing(): boolean {
    return this.#loaded && !this.#stopped && this.#tenure?.held() === true;
  }

  owner(): ReturnType<Standing["owner"]> {
    return this.#owner && { addresses: this.#owner.addresses, over: this.#owner.ending.signal };
  }

  trouble(): ReturnType<Standing["trouble"]> {
    return this.#trouble && { error: this.#trouble.error, forMs: this.#parts.clock.steady() - this.#trouble.since };
  }

  release(): unknown {
    return ownProgram();
  }

  #member(): Member {
    const details = { name: this.#name, addresses: this.#addresses, release: this.#release.current() };
    return { id: this.self, address: this.#addresses[0] ?? "", details };
  }

  async #look(): Promise<number> {
    const store = this.#store;
    const known = await store.members();
    const peers = known.map(({ id, details, silentMs }) => ({ ...details, id, silentMs }) as Peer);
    // Before the announcement, which is refused once a newer release has migrated the database.
    const isBehind = this.#catchUp(peers);
    const member = this.#member();
    await store.announce(member);
    const before = this.addresses().sort();
    const own = { ...member.details, id: this.self, silentMs: 0 } as Peer;
    this.#peers = [own, ...peers.filter(({ id }) => id !== this.self)].sort((a, b) => compareNames(a.name, b.name));
    if (!same(before, this.addresses().sort())) this.#moved();
    if (this.#tenure) return leaseMs;
    const owner = await store.owner();
    const other = owner?.id === this.self ? undefined : owner;
    const addresses = peers.find(({ id }) => id === other?.id)?.addresses ?? [];
    this.#forward(
      other && { term: other.term, addresses: addresses.filter((each) => !this.#addresses.includes(each)) },
    );
    await this.#parts.keepUp(store);
    return other?.remainingMs ?? (isBehind ? leaseMs : 0);
  }

  #forward(owner: Readonly<{ term: number; addresses: readonly string[] }> | undefined): void {
    if (owner?.term !== this.#owner?.term) this.#owner?.ending.abort();
    const ending = this.#owner?.ending.signal.aborted === false ? this.#owner.ending : new AbortController();
    setMaxListeners(0, ending.signal);
    this.#owner = owner && { ...owner, ending };
  }

  /** Returns whether a member that is there has been upgraded later than this one, which then follows it. */
  #catchUp(peers: readonly Peer[]): boolean {
    const { note, restart } = this.#parts;
    const { serial = 0 } = this.#release.current();
    const ahead = peers.find(({ release, silentMs }) => (release.serial ?? 0) > serial && silentMs < lostAfterMs);
    if (!ahead || this.#following) return ahead !== undefined;
    this.#following = true;
    void this.#release
      .follow(ahead)
      .then(
        (isOther) =>
          isOther && !this.#stopped && restart(`following member ${ahead.name} to grigri ${ahead.release.version}`),
      )
      .catch((error) => note(describeError(error)))
      .finally(() => {
        this.#following = false;
      });
    return true;
  }

  #noteTrouble(failure: unknown): void {
    const { clock, note } = this.#parts;
    const earlier = this.#trouble;
    const error = failure === undefined ? undefined : asGrigriError(failure);
    this.#trouble = error && { error, since: earlier?.since ?? clock.steady() };
    if (this.#stopped || (error?.detail === earlier?.error.detail && error?.message === earlier?.error.message)) return;
    note(error ? `${describeError(error)}; ${error.hint ?? "trying again"}` : "the database answers again");
  }
}
