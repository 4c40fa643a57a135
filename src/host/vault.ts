/** Encrypts secrets with a key that is kept beside the database, so that a copy of the database alone tells nothing. */
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { GrigriError } from "../base/errors.ts";
import { readVersioned, writeDurably } from "./files.ts";

interface KeyFile {
  readonly version: 1;
  /** 32 bytes, in hex. */
  readonly key: string;
}

const cipher = "aes-256-gcm";
const format = "v1";
const nonceBytes = 12;
const authTagLength = 16;
const restore = "restore the key file from the same backup as the database";

/** The key is made when the first text is sealed. A sealed text is `v1:` and the nonce, tag and cipher text in base64. */
export class FileVault {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  seal(text: string): string {
    const nonce = randomBytes(nonceBytes);
    const sealer = createCipheriv(cipher, this.#key() ?? this.#newKey(), nonce, { authTagLength });
    const hidden = Buffer.concat([sealer.update(text, "utf8"), sealer.final()]);
    return `${format}:${Buffer.concat([nonce, sealer.getAuthTag(), hidden]).toString("base64")}`;
  }

  open(sealed: string): string {
    const [version, encoded = ""] = sealed.split(":");
    if (version !== format) {
      throw new GrigriError("newer-format", "cannot decrypt a secret: its format is unknown", {
        hint: "a newer grigri wrote it; upgrade this one",
      });
    }
    const key = this.#key();
    if (!key) throw new GrigriError("storage-failed", `cannot read ${this.#path}: it is missing`, { hint: restore });
    try {
      const bytes = Buffer.from(encoded, "base64");
      const opener = createDecipheriv(cipher, key, bytes.subarray(0, nonceBytes), { authTagLength });
      opener.setAuthTag(bytes.subarray(nonceBytes, nonceBytes + authTagLength));
      return Buffer.concat([opener.update(bytes.subarray(nonceBytes + authTagLength)), opener.final()]).toString();
    } catch (cause) {
      throw new GrigriError("storage-failed", `cannot decrypt a secret with ${this.#path}`, { cause, hint: restore });
    }
  }

  #key(): Buffer | undefined {
    const file = readVersioned<KeyFile>(this.#path, 1);
    return file && Buffer.from(file.key, "hex");
  }

  #newKey(): Buffer {
    const key = randomBytes(32);
    writeDurably(this.#path, JSON.stringify({ version: 1, key: key.toString("hex") } satisfies KeyFile));
    return key;
  }
}
