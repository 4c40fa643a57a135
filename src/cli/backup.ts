/** What the backup commands share. */
import { GrigriError } from "../base/errors.ts";
import type { Connection } from "../client/connection.ts";
import { readTextFile } from "../host/text-file.ts";
import { text } from "./flags.ts";
import { indent, oneLine } from "./render/text.ts";

const variable = "GRIGRI_BACKUP_PASSPHRASE";

export const passphraseFlag = { "passphrase-file": text("FILE", "Read the passphrase from this file's first line") };

/** From the file, the environment or the terminal. Never from an argument, which any process can read. */
export async function readPassphrase(file: string | undefined, { isNew }: { isNew: boolean }): Promise<string> {
  const given = file === undefined ? process.env[variable] : readTextFile(file).split(/\r?\n/)[0];
  const passphrase = given ?? (await askPassphrase(isNew));
  if (!passphrase) throw new GrigriError("invalid", "the passphrase is empty");
  return passphrase;
}

async function askPassphrase(isNew: boolean): Promise<string> {
  const { hasTerminal, readHidden } = await import("../host/ssh-user.ts");
  if (!hasTerminal()) {
    throw new GrigriError("usage", "an encrypted backup needs a passphrase", {
      hint: `give --passphrase-file FILE, or set ${variable}`,
    });
  }
  const passphrase = readHidden("Passphrase: ");
  if (!isNew || readHidden("Once more: ") === passphrase) return passphrase;
  throw new GrigriError("invalid", "the two passphrases differ");
}

/** Where the clouds and the restored records differ, each with the command that settles it. */
export async function describeDifferences(connection: Connection): Promise<string> {
  const { findings } = await connection.call("doctor", {});
  const lines = findings
    .filter(({ kind }) => ["unknown", "volume", "unreadable", "cloud", "stuck"].includes(kind))
    // The hold itself is no difference.
    .filter(({ kind, subject }) => kind !== "stuck" || subject !== "the controller")
    .map(({ subject, reason, next }) => oneLine(`${subject}: ${reason}`) + (next ? `\n  next: ${oneLine(next)}` : ""));
  if (lines.length === 0) return "The clouds hold no instance or volume that differs from the backup.";
  return `Changed since the backup:\n${indent(lines.join("\n"))}`;
}
