/** Clouds quote requests in their errors, and machines print their user data as they boot. */

const hidden = "[hidden]";
/** The last line's end may have been cut off with the rest of a log. */
const privateKey = /-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(-----END [A-Z ]*PRIVATE KEY-----)?/g;
/** User data and tokens are base64, on one line or folded. No id is as long. */
const base64 = /(?:^[A-Za-z0-9+/]{60,}\r?\n){2,}[A-Za-z0-9+/=]*|[A-Za-z0-9+/=]{80,}/gm;
const urlPassword = /(?<=:\/\/[^\s/:@]{1,100}:)[^\s/@]+(?=@)/g;

export function scrub(text: string, secrets: readonly string[] = []): string {
  const known = secrets.reduce((rest, secret) => (secret ? rest.replaceAll(secret, hidden) : rest), text);
  return [privateKey, base64, urlPassword].reduce((rest, pattern) => rest.replaceAll(pattern, hidden), known);
}
