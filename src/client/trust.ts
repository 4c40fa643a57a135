/**
 * Decides whether a server is the controller. Handing the CA to Node's TLS would do the same, but Node then parses its
 * whole list of public authorities first, which takes as long as starting Node does. A controller's CA signs its
 * certificate directly, so there is no chain to build. The handshake has already proved that the server holds the key.
 */
import { X509Certificate } from "node:crypto";
import { GrigriError } from "../base/errors.ts";
import { serverName } from "../protocol/wire.ts";

const serverAuth = "1.3.6.1.5.5.7.3.1";

/** There may be several, while one is replacing another. */
export function readAuthorities(pem: string, controller: string): X509Certificate[] {
  try {
    return pem.split(/(?<=-----END CERTIFICATE-----)(?=\s*-----BEGIN)/).map((block) => new X509Certificate(block));
  } catch (cause) {
    throw new GrigriError("invalid", `the ca-cert of controller "${controller}" is not a certificate`, {
      cause,
      hint: "correct it in controllers.yaml, or restore that file from a backup",
    });
  }
}

/** Why the server must not be trusted, or undefined if it may be. */
export function distrust(
  peer: X509Certificate | undefined,
  authorities: readonly X509Certificate[],
  now: number,
): string | undefined {
  // `ca` holds only if the basic constraints and the key usage both allow signing certificates.
  const issuers = authorities.filter((each) => each.ca && peer?.checkIssued(each) && peer.verify(each.publicKey));
  const isCurrent = ({ validFrom, validTo }: X509Certificate): boolean =>
    Date.parse(validFrom) <= now && now <= Date.parse(validTo);
  // An authority that was renewed with the same key can be there twice.
  const issuer = issuers.find(isCurrent) ?? issuers[0];
  if (!peer || !issuer) return "its certificate is not from this controller's authority";
  if (!peer.checkHost(serverName, { subject: "never" })) return `its certificate is not for ${serverName}`;
  // Node's `keyUsage` is the extended key usage, and is undefined if there is none.
  if (peer.ca || !peer.keyUsage?.includes(serverAuth)) return "its certificate is not a server's";
  const stale = [peer, issuer].find((each) => !isCurrent(each));
  return stale && `its certificate is valid only from ${stale.validFrom} to ${stale.validTo}; check the clocks`;
}
