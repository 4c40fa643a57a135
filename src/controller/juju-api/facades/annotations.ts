import * as z from "zod";
import { entityTag } from "../deltas.ts";
import { bulk, type Facade, method, told, type Visit } from "../facade.ts";
import { badTag, entities, list, map, struct, text, untag } from "../params.ts";

/** The operations tell kinds by the shape of the name, so a tag must be what its name would be tagged as. */
function entityOf({ model }: Visit, tag: string): string {
  const kind = (["application", "unit", "machine"] as const).find((each) => tag.startsWith(`${each}-`));
  const entity = kind ? untag(kind, tag) : "";
  if (entityTag(entity, model) !== tag) throw badTag(tag);
  return entity;
}

export const annotations: Facade = {
  versions: [2],
  on: "model",
  methods: {
    Get: method(entities, async (visit, { entities }, { each }) => {
      const results = await each(entities, async ({ tag }) => ({
        annotations: await visit.call("annotations", { entity: entityOf(visit, tag) }),
      }));
      // Here alone, Juju wraps an error twice.
      const wrapped = results.map((result) => ("error" in result ? { error: result } : result));
      return { results: wrapped.map((result, index) => ({ entity: entities[index]?.tag, ...result })) };
    }),

    Set: bulk(
      struct({ annotations: list(struct({ entity: text, annotations: map(z.string()) })) }),
      "annotations",
      async (visit, { entity, annotations: set }) =>
        told(await visit.call("set-annotations", { entity: entityOf(visit, entity), set })),
    ),
  },
};
