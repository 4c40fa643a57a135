/** A model's `authorized-keys`, one key at a time. */
import { createHash } from "node:crypto";
import { formatKey, type PublicKey, parseKeys, readKey } from "../../base/authorized-keys.ts";
import { GrigriError } from "../../base/errors.ts";
import { quote } from "../../charm/findings.ts";
import { parseModelConfig, setting, unusedOn } from "../../model/model-config.ts";
import type { Model } from "../../model/world.ts";
import { edit, findModel, type Handlers } from "./operation.ts";

const name = "authorized-keys";

function keysOf({ row }: Model): PublicKey[] {
  return parseKeys(setting(row, name));
}

function save({ world, row }: Model, keys: readonly PublicKey[]): void {
  const { config } = parseModelConfig({ [name]: keys.map(formatKey).join("\n") });
  world.tables.models.update(row, { config: { ...row.config, ...config } });
}

/** First as Juju prints it, then as `ssh-keygen -l` does. */
function fingerprints({ data }: PublicKey): [string, string] {
  const digest = (algorithm: string): Buffer => createHash(algorithm).update(data, "base64").digest();
  return [
    digest("md5")
      .toString("hex")
      .replace(/(..)(?!$)/g, "$1:"),
    `SHA256:${digest("sha256").toString("base64").replace(/=+$/, "")}`,
  ];
}

function label(key: PublicKey): string {
  return `${fingerprints(key)[0]}${key.comment && ` (${key.comment})`}`;
}

export const sshKeyOperations: Handlers<"ssh-keys" | "add-ssh-keys" | "remove-ssh-keys"> = {
  "ssh-keys": (context, params) =>
    keysOf(findModel(context, params.model)).map((key) => ({ line: formatKey(key), label: label(key) })),

  "add-ssh-keys": (context, params) =>
    edit(context, params, ({ model, changes, warnings }) => {
      const held = keysOf(model);
      const given = parseKeys(params.keys.join("\n"));
      const clash = held.find((old) => given.some(({ data, key }) => data === old.data && key !== old.key));
      if (clash) {
        throw new GrigriError("already-exists", `the model has key ${label(clash)} with other options`, {
          hint: `first run: grigri remove-ssh-key ${fingerprints(clash)[0]}`,
        });
      }
      const added = given.filter(({ data }) => !held.some((key) => key.data === data));
      if (added.length === 0) return;
      save(model, [...held, ...added]);
      changes.push(...added.map((key) => `Added key ${label(key)}`));
      warnings.push(...unusedOn(model.cloud, [name]));
    }),

  "remove-ssh-keys": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const held = keysOf(model);
      const removed = params.keys.flatMap((id) => {
        const data = readKey(id)?.data;
        const named = held.filter(
          (key) =>
            key.data === data || (id !== "" && [key.comment, ...fingerprints(key)].includes(id.replace(/^MD5:/, ""))),
        );
        if (named.length > 0) return named;
        throw new GrigriError("not-found", `the model has no SSH key ${quote(id)}`, {
          hint: 'give a fingerprint or a comment from "grigri ssh-keys"',
        });
      });
      save(
        model,
        held.filter((key) => !removed.includes(key)),
      );
      changes.push(...new Set(removed.map((key) => `Removed key ${label(key)}`)));
    }),
};
