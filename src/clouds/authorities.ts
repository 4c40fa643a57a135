import { X509Certificate } from "node:crypto";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";

export function checkAuthorities(name: string, { caCertificates }: CloudDefinition): void {
  for (const pem of caCertificates) {
    try {
      new X509Certificate(pem);
    } catch {
      throw new GrigriError("invalid", `one of the ca-certificates of cloud "${name}" cannot be read`, {
        hint: "give a certificate's whole PEM text",
      });
    }
  }
}
