/** The string that `add-user` prints: where the controller is, its certificate authority, and a one-time key. */
import * as z from "zod";
import { GrigriError } from "../base/errors.ts";
import type { ControllerTarget } from "./target.ts";

const version = 1;
const word = z
  .string()
  .max(256)
  .regex(/^[^\p{Cc}]*$/u);
const address = word.regex(/^\S+:\d{1,5}$/).refine((text) => Number(text.split(":").at(-1)) < 2 ** 16);

const registration = z.object({
  controller: word,
  record: z.object({
    uuid: word.min(1),
    addresses: z.array(address).min(1).max(100),
    caCert: z.string().min(1),
    cloud: word,
    region: word,
    type: word,
    user: word.min(1),
    password: word.min(1),
  }),
});

export function writeRegistration({ controller, record }: ControllerTarget, user: string, key: string): string {
  const content = { version, controller, record: { ...record, user, password: key } };
  return Buffer.from(JSON.stringify(content)).toString("base64url");
}

/** The record's password is the key. Errors do not quote the text, which is a secret. */
export function readRegistration(text: string): ControllerTarget {
  let content: { version?: unknown } | null = null;
  try {
    content = JSON.parse(Buffer.from(text, "base64url").toString());
  } catch {
    // Reported below.
  }
  if (typeof content?.version === "number" && content.version > version)
    throw new GrigriError("newer-format", "a newer grigri made this registration string", { hint: "upgrade this one" });
  const parsed = registration.safeParse(content);
  if (parsed.success) return parsed.data;
  throw new GrigriError("invalid", "the registration string is not valid", {
    hint: 'copy all of it, as "grigri add-user" printed it',
  });
}
