/** Which authorities an agent trusts. They are read at each dial, so that a repair needs no restart. */
import { X509Certificate } from "node:crypto";
import { dirname, join } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import { authoritiesFile, restoredAuthoritiesFile } from "../../host/boot-script-paths.ts";
import { certificatesIn } from "../../host/certificate-chain.ts";
import { readIfPresent, writeDurably } from "../../host/files.ts";

export function heldAuthorities(folder: string, seeded: string): string {
  return readIfPresent(join(folder, authoritiesFile)) ?? seeded;
}

/** Only the controller's own user can write beside its socket. */
export function restoredAuthorities(folder: string, addresses: readonly string[]): string {
  const socket = addresses.find((address) => address.startsWith("unix:"))?.slice("unix:".length);
  return (socket && readIfPresent(join(folder, dirname(socket), restoredAuthoritiesFile))) ?? "";
}

export function saveAuthorities(folder: string, request: unknown): void {
  const certificates = certificatesIn(String(request));
  if (certificates.length === 0 || !certificates.every((pem) => new X509Certificate(pem).ca))
    throw new GrigriError("invalid", "the controller sent no authority to trust");
  writeDurably(join(folder, authoritiesFile), certificates.join(""));
}
