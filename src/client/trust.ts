/**
 * Decides whether a server is the controller. Handing the CA to Node's TLS would do the same, but Node then parses its
 * whole list of public authorities first, which takes as long as starting Node does. A controller sends its
 * chain in order, so there is no path to search for. The handshake has already proved that the server holds the key.
 */
import { X509Certificate } from "node:crypto";
import { GrigriError } from "../base/errors.ts";
import { serverName } from "../protocol/wire.ts";

const serverAuth = "1.3.6.1.5.5.7.3.1";
const longestPath = 8;

export const foreign = "its certificate is not from this controller's authority";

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
  const isCurrent = ({ validFrom, validTo }: X509Certificate): boolean =>
    Date.parse(validFrom) <= now && now <= Date.parse(validTo);
  const path = peer && pathFrom(peer, authorities, isCurrent);
  if (!peer || !path) return foreign;
  if (!peer.checkHost(serverName, { subject: "never" })) return `its certificate is not for ${serverName}`;
  // Node's `keyUsage` is the extended key usage, and is undefined if there is none.
  if (peer.ca || !peer.keyUsage?.includes(serverAuth)) return "its certificate is not a server's";
  const stale = path.find((each) => !isCurrent(each));
  return stale && `its certificate is valid only from ${stale.validFrom} to ${stale.validTo}; check the clocks`;
}

/** After a rotation, the server also sends links: each new authority, as signed by the one before it. */
function pathFrom(
  peer: X509Certificate,
  authorities: readonly X509Certificate[],
  isCurrent: (certificate: X509Certificate) => boolean,
): X509Certificate[] | undefined {
  const path = [peer];
  for (let last = peer; path.length <= longestPath; ) {
    // `ca` holds only if the basic constraints and the key usage both allow signing certificates.
    const signs = (each: X509Certificate): boolean => each.ca && last.checkIssued(each) && last.verify(each.publicKey);
    const issuers = authorities.filter(signs);
    // An authority that was renewed with the same key can be there twice.
    const issuer = issuers.find(isCurrent) ?? issuers[0];
    if (issuer) return [...path, issuer];
    const link = last.issuerCertificate;
    if (!link || !signs(link)) return undefined;
    path.push(link);
    last = link;
  }
  return undefined;
}
