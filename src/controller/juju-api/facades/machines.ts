import * as z from "zod";
import { parseConstraints } from "../../../charm/constraints.ts";
import { type Facade, method, told } from "../facade.ts";
import * as p from "../params.ts";

const newMachine = p.struct({
  base: p.base,
  constraints: p.constraints,
  placement: p.placement,
  "container-type": p.text,
  "parent-id": p.text,
  disks: p.list(z.unknown()),
  "instance-id": p.text,
});

export const machineManager: Facade = {
  versions: [10],
  on: "model",
  methods: {
    AddMachines: method(p.struct({ params: p.list(newMachine) }), async (visit, { params }, { each }) => {
      // As in Juju, a size that cannot be one fails the request, and not its entry.
      for (const { constraints } of params) parseConstraints(constraints);
      const machines = await each(params, async ({ base, constraints, disks, ...where }) => {
        p.refuseGiven({ "instance-id": where["instance-id"] }, 'run "grigri add-machine ssh:USER@HOST"');
        const placement = where.placement || [where["container-type"], where["parent-id"]].filter(Boolean).join(":");
        const changed = await visit.call("add-machine", {
          base,
          constraints,
          placement: placement || undefined,
          disks: disks.length,
        });
        // A container's new host comes before it.
        return { ...told(changed), machine: changed.added.at(-1) };
      });
      return { machines };
    }),

    DestroyMachineWithParams: method(
      p.struct({ "machine-tags": p.texts, force: p.flag, keep: p.flag, "dry-run": p.flag }),
      async (visit, { "machine-tags": tags, force, keep: keepInstance, "dry-run": dryRun }, { each }) => ({
        results: await each(tags, async (tag) => {
          const id = p.untag("machine", tag);
          const changed = await visit.call("remove-machine", { machines: [id], force, keepInstance, dryRun });
          return { ...told(changed), info: { "machine-id": id } };
        }),
      }),
    ),

    RetryProvisioning: method(p.struct({ machines: p.texts, all: p.flag }), async (visit, params, { each }) => {
      if (params.all) return { results: [], ...told(await visit.call("retry-provisioning", { all: true })) };
      const retry = (tag: string): Promise<object> =>
        visit.call("retry-provisioning", { machines: [p.untag("machine", tag)] }).then(told);
      return { results: await each(params.machines, retry) };
    }),
  },
};

export const spaces: Facade = {
  versions: [6],
  on: "model",
  methods: {
    ListSpaces: method(p.nothing, async (visit) => ({
      results: (await visit.call("spaces", {})).map(({ id, name, subnets }) => ({
        ...{ id, name },
        subnets: subnets.map(({ id, cidr, vlan }) => ({
          ...{ cidr, life: "alive", zones: [] },
          ...{ "provider-id": id, "vlan-tag": vlan, "space-tag": `space-${name}` },
        })),
      })),
    })),
    ReloadSpaces: method(p.nothing, (visit) => visit.call("reload-spaces", {}).then(told)),
  },
};
