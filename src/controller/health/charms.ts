import type { Finding, Topic } from "../../base/health.ts";
import type { Context } from "../context.ts";

/** Names the charms that have been throttled lately. */
export function charmTopic({ world, engine }: Context): Topic {
  const findings = engine.throttle.offenders().flatMap(({ model: uuid, entity, doing }): Finding[] => {
    const model = world.model(uuid);
    const kind = model?.units.get(entity) ? "unit" : model?.machines.get(entity) && "machine";
    if (!model || !kind) return [];
    const { name } = model.row;
    return [
      {
        kind: "throttled",
        subject: `${kind} ${entity} of model "${name}"`,
        reason: `it ${doing}, and is being slowed`,
        next: `read "grigri debug-log -m ${name} -i ${entity}", then fix, configure or remove its charm`,
      },
    ];
  });
  return { name: "charms", well: "none is throttled", findings };
}
