/** Text that holds several certificates in PEM. */
import { createHash } from "node:crypto";

export function certificatesIn(pem: string): string[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----/g) ?? []).map(
    (each) => `${each}\n`,
  );
}

/** The start of each one's SHA-256 fingerprint. It names an authority in reports, and decides no trust. */
export function fingerprintsOf(pem: string): string[] {
  return certificatesIn(pem).map((each) => {
    const der = Buffer.from(each.replaceAll(/-----[A-Z ]+-----/g, ""), "base64");
    return createHash("sha256").update(der).digest("hex").slice(0, 16);
  });
}
