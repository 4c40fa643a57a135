/** How members reach each other, and prove that they are members. */
import { createHmac, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import type { ControllerFolder } from "../../host/controller-folder.ts";
import { FileVault } from "../../host/vault.ts";
import { serverName } from "../../protocol/wire.ts";

/** Its value is the proof, and then the address of whoever the request is forwarded for. */
export const memberHeader = "grigri-member";
const dialMs = 1500;

export class PeerLink {
  readonly proof: string;
  readonly #authorities: () => string;
  #trust: { authorities: string; context: SecureContext } | undefined;

  constructor(folder: ControllerFolder, authorities: () => string) {
    // Makes the key, if nothing has been sealed yet. All members have it, and nobody else.
    new FileVault(folder.path("vaultKey")).seal("");
    const { key } = JSON.parse(readFileSync(folder.path("vaultKey"), "utf8"));
    this.proof = createHmac("sha256", key).update(memberHeader).digest("hex");
    this.#authorities = authorities;
  }

  /** The caller that a member vouches for. Undefined unless the header is a member's. */
  callerIn(header: unknown): string | undefined {
    const [proof = "", caller = ""] = typeof header === "string" ? header.split(" ") : [];
    const [given, right] = [Buffer.from(proof), Buffer.from(this.proof)];
    return given.length === right.length && timingSafeEqual(given, right) ? caller : undefined;
  }

  /** Whichever address finishes a handshake first. A frozen process finishes none. */
  async dial(addresses: readonly string[]): Promise<TLSSocket | undefined> {
    const authorities = this.#authorities();
    if (this.#trust?.authorities !== authorities)
      this.#trust = { authorities, context: createSecureContext({ ca: authorities }) };
    const trust = { secureContext: this.#trust.context, servername: serverName };
    const sockets = addresses.map((address) => {
      const colon = address.lastIndexOf(":");
      const [host, port] = [address.slice(0, colon).replace(/^\[(.*)\]$/, "$1"), Number(address.slice(colon + 1))];
      return connect({ ...trust, host, port }).on("error", () => {});
    });
    const signal = AbortSignal.timeout(dialMs);
    const shaken = sockets.map((socket) => once(socket, "secureConnect", { signal }).then(() => socket));
    const winner = await Promise.any(shaken).catch(() => undefined);
    for (const socket of sockets) if (socket !== winner) socket.destroy();
    return winner?.setNoDelay();
  }
}
