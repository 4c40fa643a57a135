/** Juju's own SSH key of a client. python-libjuju adds no model without one, and gives it to each that it adds. */
import { generateKeyPairSync } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { jujuKeyComment } from "../base/juju-key.ts";
import { writeDurably } from "../host/files.ts";

const type = "ecdsa-sha2-nistp256";

/** The name is the one that clients look for. An RSA key would take longer to make than a whole bootstrap. */
export function ensureJujuKey(folder: string): void {
  const path = join(folder, "ssh", "juju_id_rsa");
  if (existsSync(path) || existsSync(`${path}.pub`)) return;
  const { publicKey, privateKey } = generateKeyPairSync("ec", {
    namedCurve: "P-256",
    publicKeyEncoding: { type: "spki", format: "der" },
    privateKeyEncoding: { type: "sec1", format: "pem" },
  });
  const point = publicKey.subarray(-65);
  const fields = [Buffer.from(type), Buffer.from("nistp256"), point].flatMap((field) => [
    Buffer.of(0, 0, 0, field.length),
    field,
  ]);
  mkdirSync(join(folder, "ssh"), { recursive: true, mode: 0o700 });
  writeDurably(path, privateKey);
  writeDurably(`${path}.pub`, `${type} ${Buffer.concat(fields).toString("base64")} ${jujuKeyComment}\n`);
}
