/** Keeps the server's certificate fresh, and `certificates.json` in step with the authorities in the database. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Clock } from "../../base/ports.ts";
import { restoredAuthoritiesFile } from "../../host/boot-script-paths.ts";
import {
  type Certificates,
  type Issuer,
  type KeyPair,
  localNames,
  newSuccessor,
  readCertificates,
  renewal,
  saveCertificates,
} from "../../host/certificates.ts";
import type { ControllerFolder } from "../../host/controller-folder.ts";
import { inStage, linksOf, trustedOf } from "../../model/authorities.ts";
import type { AuthorityRow } from "../../model/authority-rows.ts";
import { serverName } from "../../protocol/wire.ts";
import type { AuthorityPort } from "../authority/port.ts";
import type { Vault } from "../ports.ts";

type Now = Pick<Clock, "now">;

export class Certifier implements AuthorityPort {
  readonly #folder: ControllerFolder;
  readonly #clock: Now;
  readonly #vault: Vault;
  #current: Certificates;
  #saved: Certificates;
  #trusted: string;
  #rows: readonly AuthorityRow[] = [];
  #present: (identity: KeyPair) => void = () => {};
  #turn: Promise<unknown> = Promise.resolve();

  private constructor(folder: ControllerFolder, clock: Now, vault: Vault) {
    [this.#folder, this.#clock, this.#vault] = [folder, clock, vault];
    this.#saved = this.#current = readCertificates(folder.path("certificates"));
    this.#trusted = this.signer.cert;
  }

  static async open(folder: ControllerFolder, clock: Now, vault: Vault): Promise<Certifier> {
    const certifier = new Certifier(folder, clock, vault);
    await certifier.follow([]);
    return certifier;
  }

  get current(): Certificates {
    return this.#current;
  }

  get signer(): KeyPair {
    return this.#current.authority;
  }

  get trusted(): string {
    return this.#trusted;
  }

  onChange(present: (identity: KeyPair) => void): void {
    this.#present = present;
  }

  follow(rows: readonly AuthorityRow[]): Promise<void> {
    this.#rows = rows;
    const done = this.#turn.then(() => this.#certify(this.#rows));
    this.#turn = done.catch(() => {});
    return done;
  }

  /** Rejects if the file cannot be written. The server has its certificate all the same. */
  async renew(): Promise<void> {
    await this.follow(this.#rows);
    this.#save();
  }

  successor(name: string): ReturnType<AuthorityPort["successor"]> {
    return newSuccessor(this.signer, name, this.#clock.now());
  }

  async #certify(rows: readonly AuthorityRow[]): Promise<void> {
    const { cert, sealedKey } = inStage(rows, "current") ?? {};
    const issuer: Issuer | undefined =
      cert && sealedKey ? { authority: { cert, key: this.#vault.open(sealedKey) }, links: linksOf(rows) } : undefined;
    this.#current = await renewal(this.#current, localNames(serverName), this.#clock.now(), issuer);
    this.#present(this.#current.server);
    this.#trusted = trustedOf(rows) || this.signer.cert;
    try {
      this.#save();
    } catch {
      // A full disk must not cost the controller its certificate. `renew` tries again, and tells.
    }
  }

  #save(): void {
    if (this.#saved === this.#current) return;
    if (this.#saved.authority.cert !== this.signer.cert)
      rmSync(join(this.#folder.path("socketFolder"), restoredAuthoritiesFile), { force: true });
    this.#saved = saveCertificates(this.#folder.path("certificates"), this.#current);
  }
}
