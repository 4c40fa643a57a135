/** A controller's own certificate authority, and the server certificate that it signs. */
import { createPrivateKey, KeyObject, randomBytes, webcrypto, X509Certificate } from "node:crypto";
import { GrigriError } from "../base/errors.ts";
import { certificatesIn } from "./certificate-chain.ts";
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
  /** After a rotation, its `cert` goes on with the links that lead to it from earlier authorities. */
  readonly server: KeyPair;
}

/** Who is to sign the server's certificate, and the links to send with it. */
export interface Issuer {
  readonly authority: KeyPair;
  readonly links: string;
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
  return saveCertificates(path, { version: 1, authority, server: await newServer(authority, names, now) });
}

export function readCertificates(path: string): Certificates {
  const certificates = readVersioned<Certificates>(path, 1);
  if (certificates) return certificates;
  throw new GrigriError("storage-failed", `cannot read ${path}: it is missing`, {
    hint: "restore it from a backup: clients and machines trust no other authority",
  });
}

/**
 * Replaces a server certificate that is near its end, past it, not yet valid, or from another issuer than the given
 * one. The result is `stored` itself if nothing is due.
 */
export async function renewal(
  stored: Certificates,
  names: ServerNames,
  now: number,
  issuer?: Issuer,
): Promise<Certificates> {
  const oldLinks = certificatesIn(stored.server.cert).slice(1).join("");
  const { authority, links } = issuer ?? { authority: stored.authority, links: oldLinks };
  const { validFrom, validTo } = new X509Certificate(stored.server.cert);
  const isFresh = Date.parse(validFrom) <= now && now < Date.parse(validTo) - renewWithinDays * dayMs;
  if (isFresh && authority.cert === stored.authority.cert && links === oldLinks) return stored;
  const { cert, key } = await newServer(authority, names, now);
  return { version: 1, authority, server: { cert: cert + links, key } };
}

/** A new authority, and its `link`: the same name and key, as signed by the old one. */
export async function newSuccessor(old: KeyPair, owner: string, now: number): Promise<KeyPair & { link: string }> {
  const x509 = await loadX509();
  const issuer = new x509.X509Certificate(old.cert);
  // Valid whenever the old one was, so that a rotation under a wrong clock locks nobody out once it is put right.
  const authority = await newAuthority(owner, now, issuer.notBefore.getTime());
  const { subjectName, publicKey, notBefore, notAfter, extensions } = new x509.X509Certificate(authority.cert);
  const link = await x509.X509CertificateGenerator.create({
    ...{ serialNumber: newSerial(), notBefore, notAfter, publicKey, subject: subjectName, issuer: issuer.subjectName },
    signingKey: await signingKeyOf(old),
    signingAlgorithm: algorithm,
    extensions: [...extensions, await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey)],
  });
  return { ...authority, link: `${link.toString("pem")}\n` };
}

export function saveCertificates(path: string, certificates: Certificates): Certificates {
  writeDurably(path, JSON.stringify(certificates));
  return certificates;
}

/** Slow to load and large in memory, and needed about once a year. */
async function loadX509(): Promise<typeof import("@peculiar/x509")> {
  await import("reflect-metadata");
  return import("@peculiar/x509");
}

// Strict verifiers insist on the key identifiers, on key usage in an authority, and on the critical flags below.
async function newAuthority(owner: string, now: number, from = now): Promise<KeyPair> {
  const x509 = await loadX509();
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    ...serialAndValidity(now, authorityDays, from),
    name: [{ O: ["grigri"] }, { CN: [`grigri CA ${owner}`] }],
    keys,
    signingAlgorithm: algorithm,
    extensions: [
      // No limit to the path: each rotation puts one more link between this and the server.
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { cert: `${certificate.toString("pem")}\n`, key: pemOf(keys.privateKey) };
}

async function newServer(authority: KeyPair, names: ServerNames, now: number): Promise<KeyPair> {
  const x509 = await loadX509();
  const issuer = new x509.X509Certificate(authority.cert);
  const keys = await newKeys();
  const certificate = await x509.X509CertificateGenerator.create({
    ...serialAndValidity(now, serverDays),
    subject: [{ O: ["grigri"] }, { CN: [names.dns[0]] }],
    issuer: issuer.subjectName,
    publicKey: keys.publicKey,
    signingKey: await signingKeyOf(authority),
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

function signingKeyOf({ key }: KeyPair): Promise<webcrypto.CryptoKey> {
  const der = createPrivateKey(key).export({ type: "pkcs8", format: "der" });
  return webcrypto.subtle.importKey("pkcs8", der, algorithm, false, ["sign"]);
}

/** The first byte keeps the number positive and its encoding minimal. */
function newSerial(): string {
  return `01${randomBytes(16).toString("hex")}`;
}

function serialAndValidity(
  now: number,
  days: number,
  from = now,
): { serialNumber: string; notBefore: Date; notAfter: Date } {
  const notBefore = new Date(Math.min(from, now - backdatedDays * dayMs));
  return { serialNumber: newSerial(), notBefore, notAfter: new Date(now + days * dayMs) };
}
