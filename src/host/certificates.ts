/** A controller's own certificate authority, and the server certificate that it signs. */
import { createPrivateKey, KeyObject, randomBytes, webcrypto, X509Certificate } from "node:crypto";
import { GrigriError } from "../base/errors.ts";
import { readVersioned, writeDurably } from "./files.ts";

/** Both in PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

/** One file, so that no crash can part a key from its certificate. */
export interface Certificates {
  readonly version: 1;
  readonly authority: KeyPair;
  readonly server: KeyPair;
}

export interface ServerNames {
  readonly dns: readonly [string, ...string[]];
  readonly ip: readonly string[];
}

const dayMs = 86_400_000;
const authorityDays = 20 * 365;
const serverDays = 365;
const renewWithinDays = 90;
/** A new machine's clock can be well behind ours. */
const backdatedDays = 7;
const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" } as const;

/** The names of a server that is reached by `name`, or on its own host. */
export function localNames(name: string): ServerNames {
  return { dns: [name, "localhost"], ip: ["127.0.0.1"] };
}

/** Makes the authority and a first server certificate, unless the file already holds them. */
export async function createCertificates(
  path: string,
  owner: string,
  names: ServerNames,
  now: number,
): Promise<Certificates> {
  const existing = readVersioned<Certificates>(path, 1);
  if (existing) return existing;
  const authority = await newAuthority(owner, now);
  return save(path, { version: 1, authority, server: await newServer(authority, names, now) });
}

export function readCertificates(path: string): Certificates {
  const certificates = readVersioned<Certificates>(path, 1);
  if (certificates) return certificates;
  throw new GrigriError("storage-failed", `cannot read ${path}: it is missing`, {
    hint: "restore it from a backup: clients and machines trust no other authority",
  });
}

/** The stored certificates, after replacing a server certificate that is near its end, past it, or not yet valid. */
export async function renewCertificates(path: string, names: ServerNames, now: number): Promise<Certificates> {
  const stored = readCertificates(path);
  const { validFrom, validTo } = new X509Certificate(stored.server.cert);
  if (Date.parse(validFrom) <= now && now < Date.parse(validTo) - renewWithinDays * dayMs) return stored;
  return save(path, { ...stored, server: await newServer(stored.authority, names, now) });
}

function save(path: string, certificates: Certificates): Certificates {
  writeDurably(path, JSON.stringify(certificates));
  return certificates;
}

/** Slow to load and large in memory, and needed about once a year. */
async function loadX509(): Promise<typeof import("@peculiar/x509")> {
  await import("reflect-metadata");
  return import("@peculiar/x509");
}

// Strict verifiers insist on the key identifiers, on key usage in an authority, and on the critical flags below.
async function newAuthority(owner: string, now: number): Promise<KeyPair> {
  const x509 = await loadX509();
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    ...serialAndValidity(now, authorityDays),
    name: [{ O: ["grigri"] }, { CN: [`grigri CA ${owner}`] }],
    keys,
    signingAlgorithm: algorithm,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { cert: `${certificate.toString("pem")}\n`, key: pemOf(keys.privateKey) };
}

async function newServer(authority: KeyPair, names: ServerNames, now: number): Promise<KeyPair> {
  const x509 = await loadX509();
  const issuer = new x509.X509Certificate(authority.cert);
  const issuerKey = createPrivateKey(authority.key).export({ type: "pkcs8", format: "der" });
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.create({
    ...serialAndValidity(now, serverDays),
    subject: [{ O: ["grigri"] }, { CN: [names.dns[0]] }],
    issuer: issuer.subjectName,
    publicKey: keys.publicKey,
    signingKey: await webcrypto.subtle.importKey("pkcs8", issuerKey, algorithm, false, ["sign"]),
    signingAlgorithm: algorithm,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension([
        ...names.dns.map((value) => ({ type: "dns" as const, value })),
        ...names.ip.map((value) => ({ type: "ip" as const, value })),
      ]),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
    ],
  });
  return { cert: `${certificate.toString("pem")}\n`, key: pemOf(keys.privateKey) };
}

function newKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
}

function pemOf(key: webcrypto.CryptoKey): string {
  return KeyObject.from(key).export({ type: "pkcs8", format: "pem" }).toString();
}

function serialAndValidity(now: number, days: number): { serialNumber: string; notBefore: Date; notAfter: Date } {
  return {
    // The first byte keeps the number positive and its encoding minimal.
    serialNumber: `01${randomBytes(16).toString("hex")}`,
    notBefore: new Date(now - backdatedDays * dayMs),
    notAfter: new Date(now + days * dayMs),
  };
}
