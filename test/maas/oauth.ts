/** MAAS's check of a PLAINTEXT OAuth header. Its refusals echo the token and the secret, as the real ones do. */
import { html, Reply } from "./http.ts";
import type { Site, User } from "./site.ts";

const thresholdSeconds = 300;
const required = ["consumer_key", "token", "signature", "signature_method", "timestamp", "nonce"];

const refusal = (why: string): Reply =>
  new Reply(401, `Authorization Error: ${why}`, html, { "WWW-Authenticate": 'OAuth realm="OAuth"' });

/** Undefined for a request that is anonymous, which one with an incomplete header is too. */
export function authenticate(site: Site, nonces: Set<string>, header = ""): User | undefined {
  const pairs = [...header.matchAll(/oauth_(\w+)="([^"]*)"/g)];
  const fields = Object.fromEntries(pairs.map(([, name, value = ""]) => [name, decodeURIComponent(value)]));
  if (!header.startsWith("OAuth ") || required.some((name) => fields[name] === undefined)) return undefined;

  const user = site.users.find(({ consumer }) => consumer === fields.consumer_key);
  if (!user) throw refusal("Invalid API key.");
  if (user.token !== fields.token) throw refusal(`'Invalid access token: ${fields.token}'`);
  const now = Math.floor(site.now() / 1000);
  if (!(now - Number(fields.timestamp) <= thresholdSeconds)) {
    const times = `given ${fields.timestamp} and now ${now}`;
    throw refusal(`'Expired timestamp: ${times} has a greater difference than threshold ${thresholdSeconds}'`);
  }
  const nonce = `${user.name} ${fields.nonce}`;
  if (nonces.has(nonce)) throw refusal(`'Nonce already used: ${fields.nonce}'`);
  nonces.add(nonce);
  if (fields.signature_method !== "PLAINTEXT" || fields.signature !== `&${user.secret}`) {
    throw refusal(`'Invalid signature. Expected signature base string: &${user.secret}'`);
  }
  if (!user.active) throw new Reply(403, "User is not allowed access to this API.");
  return user;
}
