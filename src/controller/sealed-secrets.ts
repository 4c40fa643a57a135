/** A secret's content at rest. Each sealed text names its secret, so that it opens for no other. */
import { GrigriError } from "../base/errors.ts";
import { same } from "../base/records.ts";
import { checkSecretContent, type SecretContent } from "../base/secrets.ts";
import type { SecretRow } from "../model/secret-rows.ts";
import { latestOf } from "../model/secrets.ts";
import type { ModelView } from "../model/world.ts";
import type { Vault } from "./ports.ts";

type Sealed = Readonly<{ model: string; secret: string; content: SecretContent }>;

export function sealContent(vault: Vault, model: ModelView, secret: string, content: SecretContent): string {
  checkSecretContent(content);
  return vault.seal(JSON.stringify({ model: model.row.uuid, secret, content } satisfies Sealed));
}

export function openContent(vault: Vault, model: ModelView, secret: string, sealed: string): SecretContent {
  const opened: Sealed = JSON.parse(vault.open(sealed));
  if (opened.model === model.row.uuid && opened.secret === secret) return opened.content;
  throw new GrigriError("invalid", `the content was not sealed for secret "${secret}"`);
}

/** Equal content makes no new revision. */
export function isNewContent(vault: Vault, model: ModelView, secret: SecretRow, content: SecretContent): boolean {
  return !same(content, openContent(vault, model, secret.id, latestOf(model, secret).sealed));
}
