import * as z from "zod";
import { GrigriError } from "../../../base/errors.ts";
import { own } from "../../../base/records.ts";
import { fallbackBase } from "../../../charm/base.ts";
import { parseConstraints } from "../../../charm/constraints.ts";
import { quote } from "../../../charm/findings.ts";
import { selfInstallScript } from "../../../clouds/manual/self-install.ts";
import { refuse } from "../errors.ts";
import { type Facade, method, told, type Visit } from "../facade.ts";
import * as p from "../params.ts";

const newMachine = p.struct({
  base: p.base,
  constraints: p.constraints,
  placement: p.placement,
  "container-type": p.text,
  "parent-id": p.text,
  disks: p.list(z.unknown()),
  "instance-id": p.text,
  "hardware-characteristics": p.struct({ arch: p.text }),
});

const manual = "manual:";

/** A host that the client has logged in to. Until its agent says what it runs, its base may be a guess. */
async function addHost(visit: Visit, wanted: z.output<typeof newMachine>): Promise<object> {
  const { "instance-id": id, constraints, disks, placement, "container-type": container, "parent-id": parent } = wanted;
  if (!id.startsWith(manual)) refuse(`an "instance-id" that does not start with "${manual}" is`);
  p.refuseGiven(
    { constraints, disks, placement, "container-type": container, "parent-id": parent },
    "a host is added as it is",
  );
  const host = id.slice(manual.length);
  const { machine, ...changed } = await visit.call("add-host", {
    // Juju's clients make that user, and admit their key to it.
    destination: host.includes("@") ? host : `ubuntu@${host}`,
    base: wanted.base ?? fallbackBase,
    architecture: wanted["hardware-characteristics"].arch || (await visit.call("deploy-target", {})).architecture,
  });
  return { ...told(changed), machine };
}

/** Adding a host again before its agent has come gives a new token, so none is kept between the two requests. */
async function provisioningScript(visit: Visit, id: string): Promise<string> {
  const machine = own((await visit.call("status", { only: [id] })).status.machines, id);
  if (!machine) throw new GrigriError("not-found", `machine ${quote(id)} not found`);
  if (!machine["instance-id"].startsWith(manual)) refuse(`a script for machine ${id}, which is not an SSH host, is`);
  const { mark, script } = await visit.call("add-host", {
    destination: machine["instance-id"].slice(manual.length),
    base: `${machine.base.name}@${machine.base.channel}`,
    architecture: parseConstraints(machine.constraints ?? "").arch ?? "",
  });
  return selfInstallScript(mark, script);
}

export const machineManager: Facade = {
  versions: [10],
  on: "model",
  methods: {
    AddMachines: method(p.struct({ params: p.list(newMachine) }), async (visit, { params }, { each }) => {
      // As in Juju, a size that cannot be one fails the request, and not its entry.
      for (const { constraints } of params) parseConstraints(constraints);
      const machines = await each(params, async (wanted) => {
        if (wanted["instance-id"]) return addHost(visit, wanted);
        const { base, constraints, disks, ...where } = wanted;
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

    ProvisioningScript: method(
      p.struct({ "machine-id": z.string().min(1), "data-dir": p.text }),
      async (visit, params) => {
        if (!["", "/var/lib/juju"].includes(params["data-dir"])) refuse('a "data-dir" other than /var/lib/juju is');
        return { script: await provisioningScript(visit, params["machine-id"]) };
      },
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
