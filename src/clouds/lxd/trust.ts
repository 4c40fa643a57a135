/** Trades a one-time token for a certificate that the server trusts. */
import { KeyObject, webcrypto } from "node:crypto";
import type { CloudDefinition, Credential } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import { Api, Rejection } from "./api.ts";
import { newTokenHint, readToken } from "./credentials.ts";
import { parseEndpoint } from "./endpoint.ts";
import { Transport } from "./http.ts";
import { serverRecord } from "./shapes.ts";

const dayMs = 86_400_000;

export async function redeemToken(definition: CloudDefinition, credential: Credential): Promise<Credential> {
  if (!credential["trust-token"]) return credential;
  const token = readToken(credential["trust-token"]);
  const endpoint = parseEndpoint(definition.regions[0]?.endpoint || definition.endpoint);
  if (endpoint?.kind !== "tls") {
    throw new GrigriError("invalid", "a trust token is for a remote server, and this cloud is reached by a socket", {
      hint: "a socket needs no credential; for a remote server, set the cloud's endpoint to https://HOST:8443",
    });
  }
  const keys = await newClientCertificate();
  const api = new Api(new Transport(endpoint, { ...keys, serverFingerprint: token.serverFingerprint }), "default");
  const doing = `redeem the trust token with ${api.transport.name}`;
  const { value: server, reply } = await api.read(serverRecord, { doing, path: "/1.0" });
  // Older LXD reads `password`, and Incus `trust_token`. Each ignores the other, and neither has this extension.
  const password = server.api_extensions.includes("explicit_trust_token") ? undefined : token.text;
  const request = token.forIdentity
    ? { path: "/1.0/auth/identities/tls", body: { trust_token: token.text } }
    : { path: "/1.0/certificates", body: { type: "client", trust_token: token.text, password } };
  try {
    await api.change({ doing, method: "POST", ...request });
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    throw new GrigriError("unauthorized", `${api.transport.name} refused the trust token`, {
      detail: error.detail,
      hint: `a token works once, and may expire: ${newTokenHint}`,
    });
  }
  return {
    "auth-type": "certificate",
    "client-cert": keys.cert,
    "client-key": keys.key,
    "server-cert": `${reply.certificate}`,
  };
}

export async function newClientCertificate(): Promise<{ cert: string; key: string }> {
  // Slow to load, and needed once for each server.
  await import("reflect-metadata");
  const { ExtendedKeyUsage, ExtendedKeyUsageExtension, X509CertificateGenerator } = await import("@peculiar/x509");
  const signingAlgorithm = { name: "ECDSA", namedCurve: "P-384", hash: "SHA-384" };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "O=grigri, CN=grigri",
    // The server's clock may be behind ours.
    notBefore: new Date(Date.now() - 7 * dayMs),
    notAfter: new Date(Date.now() + 3650 * dayMs),
    keys,
    signingAlgorithm,
    extensions: [new ExtendedKeyUsageExtension([ExtendedKeyUsage.clientAuth])],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return { cert: `${certificate.toString("pem")}\n`, key: `${key}` };
}
