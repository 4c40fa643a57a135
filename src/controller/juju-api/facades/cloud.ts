import { unescape as decode } from "node:querystring";
import type * as z from "zod";
import { notFound } from "../../../base/suggest.ts";
import type { CloudInfo } from "../../../protocol/results.ts";
import { bulk, type Facade, type Method, method, told, type Visit } from "../facade.ts";
import * as p from "../params.ts";
import { modifyAccess } from "./access.ts";

/** The tag is `cloudcred-CLOUD_USER_NAME`. Here a credential's name is unique on its cloud, whoever owns it. */
export function credentialOf(tag: string): { cloud: string; name: string } {
  const [, cloud, name] = /^([^_]+)_[^_]+_(.+)$/.exec(p.untag("cloudcred", tag)) ?? [];
  if (!cloud || !name) throw p.badTag(tag, "cloudcred");
  return { cloud: decode(cloud), name: decode(name) };
}

function wireCloud({ definition }: CloudInfo): object {
  const { type, authTypes, endpoint, regions, config, caCertificates } = definition;
  return { type, "auth-types": authTypes, endpoint, regions, config, "ca-certificates": caCertificates };
}

async function findCloud(visit: Visit, tag: string): Promise<CloudInfo> {
  const [name, clouds] = [p.untag("cloud", tag), await visit.call("clouds", {})];
  const found = clouds.find((each) => each.name === name);
  if (found) return found;
  throw notFound(
    "cloud",
    name,
    clouds.map((each) => each.name),
  );
}

const namedCloud = p.struct({
  name: p.text,
  cloud: p.struct({
    type: p.text,
    "auth-types": p.texts,
    endpoint: p.text,
    regions: p.list(p.struct({ name: p.text, endpoint: p.text })),
    config: p.settings,
    "ca-certificates": p.texts,
    "skip-tls-verify": p.flag,
  }),
});

function putCloud(visit: Visit, { name, cloud }: z.output<typeof namedCloud>, replace: boolean): Promise<object> {
  const { "auth-types": authTypes, "ca-certificates": caCertificates, "skip-tls-verify": skip, ...rest } = cloud;
  p.refuseGiven({ "skip-tls-verify": skip }, 'give "ca-certificates"');
  return visit.call("put-cloud", { name, replace, definition: { ...rest, authTypes, caCertificates } }).then(told);
}

function putCredentials(replace: boolean): Method {
  const tagged = p.struct({ tag: p.text, credential: p.struct({ "auth-type": p.text, attrs: p.settings }) });
  return method(p.struct({ credentials: p.list(tagged), force: p.flag }), async (visit, params, { each }) => ({
    results: await each(params.credentials, async ({ tag, credential }) => {
      const value = { ...credential.attrs, "auth-type": credential["auth-type"] };
      const changed = await visit.call("put-credential", { ...credentialOf(tag), value, replace, force: params.force });
      return { ...told(changed), tag };
    }),
  }));
}

export const cloud: Facade = {
  versions: [7],
  on: "controller",
  methods: {
    Clouds: method(p.nothing, async (visit) => {
      const [clouds, { cloud: home }] = await Promise.all([visit.call("clouds", {}), visit.call("controller", {})]);
      // python-libjuju adds its models to the first.
      const homeFirst = clouds.toSorted((a, b) => Number(b.name === home) - Number(a.name === home));
      return { clouds: Object.fromEntries(homeFirst.map((each) => [`cloud-${each.name}`, wireCloud(each)])) };
    }),

    Cloud: bulk(p.entities, "entities", async (visit, { tag }) => ({ cloud: wireCloud(await findCloud(visit, tag)) })),
    AddCloud: method(namedCloud, (visit, params) => putCloud(visit, params, false)),
    UpdateCloud: bulk(p.struct({ clouds: p.list(namedCloud) }), "clouds", (visit, each) => putCloud(visit, each, true)),
    RemoveClouds: bulk(p.entities, "entities", (visit, { tag }) =>
      visit.call("remove-cloud", { name: p.untag("cloud", tag) }).then(told),
    ),

    UserCredentials: bulk(
      p.struct({ "user-clouds": p.list(p.struct({ "user-tag": p.text, "cloud-tag": p.text })) }),
      "user-clouds",
      async (visit, each) => {
        const { user } = visit.caller;
        p.refuseGiven({ "user-tag": p.untag("user", each["user-tag"]) !== user }, "a user lists only their own");
        const { name, credentials } = await findCloud(visit, each["cloud-tag"]);
        const part = (text: string): string => text.replaceAll("_", "%5f");
        return { result: credentials.map((credential) => `cloudcred-${part(name)}_${user}_${part(credential.name)}`) };
      },
    ),
    AddCredentials: putCredentials(false),
    UpdateCredentialsCheckModels: putCredentials(true),
    RevokeCredentialsCheckModels: bulk(
      p.struct({ credentials: p.list(p.struct({ tag: p.text })) }),
      "credentials",
      (visit, { tag }) => visit.call("remove-credential", credentialOf(tag)).then(told),
    ),

    ModifyCloudAccess: modifyAccess("cloud"),
  },
};
