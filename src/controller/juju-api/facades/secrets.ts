import * as z from "zod";
import { hasCode } from "../../../base/errors.ts";
import { own } from "../../../base/records.ts";
import { parseSecretUri, secretUri } from "../../../base/secrets.ts";
import type { SecretDetails } from "../../../protocol/secrets.ts";
import { entityTag } from "../deltas.ts";
import { bulk, type Facade, method, told, type Visit } from "../facade.ts";
import * as p from "../params.ts";

const upsert = {
  label: p.text,
  description: p.text,
  content: p.struct({ data: p.map(z.string()) }),
  "rotate-policy": p.text,
  "expire-time": p.text,
};

function refuseSchedule(given: Record<"rotate-policy" | "expire-time", string>): void {
  const { "rotate-policy": policy, "expire-time": expiry } = given;
  p.refuseGiven({ "rotate-policy": policy, "expire-time": expiry }, "only a charm's secret has a schedule");
}

function wireSecret({ model }: Visit, id: string, secret: SecretDetails): object {
  return {
    uri: secretUri(id),
    version: 1,
    "owner-tag": entityTag(secret.owner === "<model>" ? "" : secret.owner, model),
    label: secret.name ?? secret.label,
    description: secret.description,
    "rotate-policy": secret.rotation,
    "next-rotate-time": secret.rotates,
    "latest-revision": secret.revision,
    "latest-expire-time": secret.expires,
    "create-time": secret.created,
    "update-time": secret.updated,
    revisions: secret.revisions?.map(({ revision, backend, created, updated, expires }) => ({
      ...{ revision, "backend-name": backend },
      ...{ "create-time": created, "update-time": updated, "expire-time": expires },
    })),
    access: secret.access?.map(({ target, scope, role }) => ({ "target-tag": target, "scope-tag": scope, role })),
    value: secret.content && { data: secret.content },
  };
}

const filter = p.struct({ uri: p.text, label: p.text, revision: p.whole, "owner-tag": p.text });
const access = p.struct({ uri: p.text, label: p.text, applications: p.texts });

export const secrets: Facade = {
  versions: [1, 2],
  on: "model",
  methods: {
    ListSecrets: method(p.struct({ "show-secrets": p.flag, filter }), async (visit, params) => {
      const { uri, label, revision, "owner-tag": owner } = params.filter;
      const all = await visit.call("secrets", { owner: owner || undefined });
      const results: object[] = [];
      for (const [id, secret] of Object.entries(all)) {
        if ((uri && parseSecretUri(uri)?.id !== id) || (label && (secret.name ?? secret.label) !== label)) continue;
        const wanted = { secret: id, revisions: true, reveal: params["show-secrets"], revision: revision || undefined };
        const shown = await visit.call("show-secret", wanted).catch((error) => {
          // It has gone since it was listed, or has no such revision.
          if (!hasCode(error, "not-found")) throw error;
        });
        if (shown) results.push(wireSecret(visit, id, shown.details));
      }
      return { results };
    }),

    CreateSecrets: bulk(p.struct({ args: p.list(p.struct(upsert)) }), "args", async (visit, each) => {
      refuseSchedule(each);
      const secret = { name: each.label, description: each.description || undefined, content: each.content.data };
      return { result: (await visit.call("add-secret", secret)).uri };
    }),

    UpdateSecrets: bulk(
      p.struct({
        args: p.list(
          p.struct({ ...upsert, uri: p.text, "existing-label": p.text, "auto-prune": z.boolean().optional() }),
        ),
      }),
      "args",
      async (visit, { uri, label, description, content: { data }, ...each }) => {
        refuseSchedule(each);
        const changed = await visit.call("update-secret", {
          secret: uri || each["existing-label"],
          name: label || undefined,
          description: description || undefined,
          content: Object.keys(data).length > 0 ? data : undefined,
          autoPrune: each["auto-prune"],
        });
        return told(changed);
      },
    ),

    RemoveSecrets: bulk(
      p.struct({ args: p.list(p.struct({ uri: p.text, label: p.text, revisions: p.list(z.int()) })) }),
      "args",
      async (visit, { uri, label, revisions }) => {
        const doomed = revisions.length > 0 ? [...new Set(revisions)] : [undefined];
        await visit.callEach(
          "remove-secret",
          doomed.map((revision) => ({ secret: uri || label, revision })),
        );
        return {};
      },
    ),

    GrantSecret: method(access, async (visit, { uri, label, applications }, { each }) => ({
      results: await each(applications, (name) =>
        visit.call("grant-secret", { secret: uri || label, applications: [name] }).then(told),
      ),
    })),

    RevokeSecret: method(access, async (visit, { uri, label, applications }, { each }) => {
      const { applications: present } = await visit.call("model-contents", {});
      // An application that is not there has no access, which to Juju is what was asked for.
      const revoke = (name: string): Promise<object> =>
        visit
          .call("revoke-secret", { secret: uri || label, applications: own(present, name) ? [name] : [] })
          .then(told);
      return { results: await each(applications, revoke) };
    }),
  },
};
