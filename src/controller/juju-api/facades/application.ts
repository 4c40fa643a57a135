import * as z from "zod";
import { GrigriError } from "../../../base/errors.ts";
import { mapValues, own } from "../../../base/records.ts";
import { parseConstraints } from "../../../charm/constraints.ts";
import type { ApplicationDetails, UnitInfo } from "../../../protocol/show.ts";
import { bulk, type Facade, method, told, type Visit } from "../facade.ts";
import * as p from "../params.ts";
import { charmRelation, exposedEndpoints, wireBase } from "../shapes.ts";
import { wireOrigin } from "../store-charms.ts";
import { deployingMethods } from "./deploying.ts";

const named = p.struct({ application: p.text });
const removal = { "destroy-storage": p.flag, force: p.flag, "dry-run": p.flag };
const pair = z.tuple([z.string(), z.string()]);

function removalTerms(
  given: Record<keyof typeof removal, boolean>,
): Record<"destroyStorage" | "force" | "dryRun", boolean> {
  return { destroyStorage: given["destroy-storage"], force: given.force, dryRun: given["dry-run"] };
}

async function detailsOf(visit: Visit, name: string): Promise<ApplicationDetails> {
  return (await visit.call("show-application", { applications: [name] }))[name] as ApplicationDetails;
}

async function unitInfo(visit: Visit, unit: string): Promise<[name: string, info: UnitInfo]> {
  return Object.entries(await visit.call("show-unit", { units: [unit] }))[0] as [string, UnitInfo];
}

const reading: Facade["methods"] = {
  Get: method(named, async (visit, { application }) => {
    const [{ charm, settings, trusted }, details] = await Promise.all([
      visit.call("config", { application }),
      detailsOf(visit, application),
    ]);
    const trust = { type: "bool", default: false, value: trusted, source: trusted ? "user" : "default" };
    return {
      ...{ application, charm, config: settings, "application-config": { trust } },
      constraints: details.constraints,
      base: wireBase(details.base),
      channel: details.channel ?? "",
      "endpoint-bindings": details["endpoint-bindings"],
    };
  }),

  CharmConfig: method(p.struct({ args: p.list(named) }), async (visit, { args }, { each }) => ({
    Results: await each(args, async (each) => ({ config: (await visit.call("config", each)).settings })),
  })),

  CharmRelations: method(named, async (visit, params) => {
    const { definition } = await visit.call("application-charm", params);
    return { "charm-relations": definition.endpoints.map(({ name }) => name) };
  }),

  GetCharmURLOrigin: method(named, async (visit, params) => {
    const [{ origin, base, architecture }, { applications }] = await Promise.all([
      visit.call("application-charm", params),
      visit.call("model-contents", {}),
    ]);
    // The revision is left to the URL: python-libjuju's refresh would ask for it again, as if the user had.
    const source = origin ? { ...wireOrigin(origin), revision: undefined } : { source: "local" };
    return {
      url: own(applications, params.application)?.charmUrl,
      "charm-origin": { ...source, type: "charm", architecture, base: wireBase(origin?.base ?? base) },
    };
  }),

  GetConstraints: bulk(p.entities, "entities", async (visit, { tag }) => ({
    constraints: parseConstraints(await visit.call("constraints", { application: p.untag("application", tag) })),
  })),

  ApplicationsInfo: bulk(p.entities, "entities", async (visit, { tag }) => {
    const details = await detailsOf(visit, p.untag("application", tag));
    return {
      result: { ...details, tag, base: wireBase(details.base), "exposed-endpoints": exposedEndpoints(details) },
    };
  }),

  UnitsInfo: bulk(p.entities, "entities", async (visit, { tag }) => {
    const [name, { "relation-info": relations = [], ...info }] = await unitInfo(visit, p.untag("unit", tag));
    const data = relations.map(
      ({ "application-data": shared, "local-unit": local, "related-units": units, ...ids }) => ({
        ...ids,
        "cross-model": false,
        ApplicationData: shared,
        "unit-relation-data": mapValues({ ...(local && { [name]: local }), ...units }, (unit) => ({
          InScope: unit["in-scope"],
          UnitData: unit.data,
        })),
      }),
    );
    return { result: { ...info, tag, "relation-data": data } };
  }),

  Leader: method(p.struct({ tag: p.text }), async (visit, { tag }) => ({
    result: (await unitInfo(visit, `${p.untag("application", tag)}/leader`))[0],
  })),
};

const units: Facade["methods"] = {
  AddUnits: method(
    p.struct({ application: p.text, "num-units": p.whole, placement: p.list(p.placement), "attach-storage": p.texts }),
    async (visit, { application, "num-units": units, placement: to, "attach-storage": tags }) => {
      if (units === 0) throw new GrigriError("invalid", "must add at least one unit");
      const attachStorage = tags.map((tag) => p.untag("storage", tag));
      const changed = await visit.call("add-unit", { application, units, to, attachStorage });
      return { ...told(changed), units: changed.added };
    },
  ),

  DestroyUnit: bulk(p.struct({ units: p.list(p.struct({ "unit-tag": p.text, ...removal })) }), "units", (visit, unit) =>
    visit.call("remove-unit", { units: [p.untag("unit", unit["unit-tag"])], ...removalTerms(unit) }).then(told),
  ),

  DestroyApplication: bulk(
    p.struct({ applications: p.list(p.struct({ "application-tag": p.text, ...removal })) }),
    "applications",
    (visit, each) => {
      const applications = [p.untag("application", each["application-tag"])];
      return visit.call("remove-application", { applications, ...removalTerms(each) }).then(told);
    },
  ),

  ResolveUnitErrors: method(
    p.struct({ tags: p.entities, retry: p.flag, all: p.flag }),
    async (visit, { tags, retry, all }, { each }) => {
      if (all) return { results: [], ...told(await visit.call("resolved", { all, retry })) };
      const resolve = ({ tag }: { tag: string }): Promise<object> =>
        visit.call("resolved", { units: [p.untag("unit", tag)], retry }).then(told);
      return { results: await each(tags.entities, resolve) };
    },
  ),
};

const connecting: Facade["methods"] = {
  AddRelation: method(p.struct({ endpoints: pair, "via-cidrs": p.texts }), async (visit, params) => {
    p.refuseGiven({ "via-cidrs": params["via-cidrs"] }, "there are no relations across models");
    const changed = await visit.call("integrate", { ends: params.endpoints });
    const { relations } = await visit.call("model-contents", {});
    const { ends = [] } = relations.find(({ id }) => changed.added.includes(String(id))) ?? {};
    const endpoints = ends.map(({ application, endpoint }) => [application, charmRelation(endpoint)]);
    return { ...told(changed), endpoints: Object.fromEntries(endpoints) };
  }),

  DestroyRelation: method(
    p.struct({ endpoints: z.union([pair, z.tuple([])]).default([]), "relation-id": p.whole, force: p.flag }),
    (visit, { endpoints, "relation-id": id, force }) =>
      visit.call("remove-relation", { relation: endpoints.length === 2 ? endpoints : id, force }).then(told),
  ),

  Expose: method(
    p.struct({
      application: p.text,
      "exposed-endpoints": p.map(p.struct({ "expose-to-cidrs": p.texts, "expose-to-spaces": p.texts })),
    }),
    async (visit, { application, "exposed-endpoints": given }) => {
      const wanted = Object.entries(given);
      for (const [, to] of wanted) p.refuseGiven({ "expose-to-spaces": to["expose-to-spaces"] }, "give CIDRs");
      if (wanted.length === 0) return told(await visit.call("expose", { application }));
      await visit.callEach(
        "expose",
        wanted.map(([endpoint, to]) => ({
          application,
          endpoints: endpoint ? [endpoint] : [],
          cidrs: to["expose-to-cidrs"],
        })),
      );
      return {};
    },
  ),

  Unexpose: method(p.struct({ application: p.text, "exposed-endpoints": p.texts }), (visit, params) =>
    visit.call("unexpose", { application: params.application, endpoints: params["exposed-endpoints"] }).then(told),
  ),

  MergeBindings: bulk(
    p.struct({ args: p.list(p.struct({ "application-tag": p.text, bindings: p.settings, force: p.flag })) }),
    "args",
    (visit, { "application-tag": tag, ...rest }) =>
      visit.call("bind", { application: p.untag("application", tag), ...rest }).then(told),
  ),

  SetConstraints: method(p.struct({ application: z.string().min(1), constraints: p.constraints }), (visit, params) =>
    visit.call("set-constraints", params).then(told),
  ),
};

export const application: Facade = {
  versions: [19, 20],
  on: "model",
  methods: { ...deployingMethods, ...reading, ...units, ...connecting },
};
