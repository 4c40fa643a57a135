import { subnetOf } from "../../base/address.ts";
import { GrigriError } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import type { HookRun } from "../../protocol/agent.ts";
import { formatOf } from "./output.ts";
import { chosenRelation, relationFlag } from "./relations.ts";
import { badArgument, required, type Tools } from "./tool.ts";

/** `withOldKeys` adds the spellings that Juju keeps in YAML, and that charmhelpers still reads. */
function bindAddresses(interfaces: Readonly<HookRun["interfaces"]>, withOldKeys: boolean): object[] {
  return [...new Set(interfaces.map(({ name }) => name))].map((name) => {
    const entries = interfaces.filter((entry) => entry.name === name);
    const mac = entries[0]?.mac;
    const addresses = entries.map(({ address, cidr }) => ({
      hostname: "",
      value: address,
      cidr,
      ...(withOldKeys && { address }),
    }));
    const oldKeys = withOldKeys && { macaddress: mac, interfacename: name };
    return { "mac-address": mac, "interface-name": name, addresses, ...oldKeys };
  });
}

export const networkTools: Tools = {
  "network-get": {
    summary: "Print the addresses of an endpoint or an extra binding.",
    args: { usage: "BINDING", most: 1 },
    flags: {
      relation: relationFlag,
      "bind-address": { help: "print the address to listen on" },
      "ingress-address": { help: "print the address to give to other units" },
      "egress-subnets": { help: "print the subnets that this unit's traffic comes from" },
      "primary-address": { help: "an older name for --bind-address, to be used alone" },
    },
    prints: true,
    run(call) {
      const { flags, context } = call;
      const { run } = context;
      const binding = required(call.args[0], "arguments");
      if (flags.has("relation")) chosenRelation(call);
      if (!run.bindings.includes(binding)) {
        throw new GrigriError("not-found", `no network config found for binding "${binding}"`);
      }
      const interfaces = own(run.bound ?? {}, binding) ?? run.interfaces;
      const addresses = interfaces.map(({ address }) => address);
      const egressSubnets = addresses.slice(0, 1).map(subnetOf);
      const selected = Object.entries({
        "bind-address": addresses[0],
        "egress-subnets": egressSubnets,
        "ingress-address": addresses[0],
        "primary-address": addresses[0],
      }).filter(([flag]) => flags.has(flag));
      if (selected.length === 1) return selected[0]?.[1];
      if (flags.has("primary-address")) throw badArgument("--primary-address must be the only flag specified");
      if (selected.length > 1) return Object.fromEntries(selected);
      return {
        "bind-addresses": bindAddresses(interfaces, formatOf(flags) !== "json"),
        "egress-subnets": egressSubnets,
        "ingress-addresses": addresses,
      };
    },
  },
  "unit-get": {
    summary: "Print the machine's preferred address, or the one that leads to it from outside.",
    args: { usage: "private-address|public-address", most: 1 },
    prints: true,
    run({ context, args }) {
      const setting = required(args[0], "setting");
      if (!["private-address", "public-address"].includes(setting)) throw badArgument(`unknown setting "${setting}"`);
      const { publicAddress, interfaces } = context.run;
      return (setting === "public-address" && publicAddress) || interfaces[0]?.address;
    },
  },
};
