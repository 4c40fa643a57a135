/** For tests: a well-formed Ed25519 public key, another for each letter. Nobody holds its private half. */
export function sampleKey(letter: string, comment = `${letter}@laptop`): string {
  return `ssh-ed25519 ${btoa(`\0\0\0\x0bssh-ed25519\0\0\0\x20${letter.repeat(32)}`)} ${comment}`.trim();
}
