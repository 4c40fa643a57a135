/**
 * The connections whose callers have not yet said who they are. No address has a limit of its own, since thousands of
 * agents may share one. But when room runs out, the address with the most strangers gives way.
 */
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";

/** Each holds a TLS session and perhaps a greeting. */
export const mostStrangers = 15_000;

const vouched = "vouched";

/** For whatever has authenticated the caller on a TLS socket. */
export function vouchFor(socket: Duplex): void {
  socket.emit(vouched);
}

/** A TLS socket has the same ends as the plain one below it. */
const endsOf = ({ remoteAddress, remotePort, localAddress, localPort }: Socket): string =>
  `${remoteAddress} ${remotePort} ${localAddress} ${localPort}`;

export class Strangers {
  /** By address, oldest first. */
  readonly #waiting = new Map<string, Socket[]>();
  /** By their ends, the way to forget each. */
  readonly #forgetters = new Map<string, () => void>();

  get size(): number {
    return this.#forgetters.size;
  }

  /** A unix socket has no address, and only this host's machines reach it. */
  add(socket: Socket): void {
    const { remoteAddress: address } = socket;
    if (address === undefined) return;
    const [ends, own] = [endsOf(socket), this.#waiting.get(address) ?? []];
    const forget = (): void => {
      if (this.#forgetters.get(ends) === forget) this.#forgetters.delete(ends);
      const at = own.indexOf(socket);
      if (at < 0) return;
      own.splice(at, 1);
      if (own.length === 0) this.#waiting.delete(address);
    };
    own.push(socket);
    this.#waiting.set(address, own);
    this.#forgetters.set(ends, forget);
    socket.once("close", forget);
  }

  /** Call with each TLS socket once its handshake is over. */
  follow(secure: Socket): void {
    const forget = this.#forgetters.get(endsOf(secure));
    if (forget) secure.once(vouched, forget);
  }

  /** Gives up the newest stranger of the address that has the most, if that is more than the newcomer's would have. */
  displace(newcomer: Socket): Socket | undefined {
    let [most, displaced] = [
      (this.#waiting.get(newcomer.remoteAddress ?? "")?.length ?? 0) + 1,
      undefined as Socket | undefined,
    ];
    for (const own of this.#waiting.values()) if (own.length > most) [most, displaced] = [own.length, own.at(-1)];
    if (displaced) this.#forgetters.get(endsOf(displaced))?.();
    return displaced;
  }
}
