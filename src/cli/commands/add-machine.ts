import { limits } from "../../protocol/wire.ts";
import { defineCommand } from "../command.ts";
import { text, usageError, whole } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { machineFlags } from "../placement-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Add machines that have no units yet.",
  details: `PLACEMENT is lxd, lxd:MACHINE, zone=NAME, the name of a MAAS host, or ssh:[USER@]HOST[:PORT]. The last adds a host
that you already have: it logs in with your own ssh, installs the agent as root, and waits for it.`,
  arguments: "[PLACEMENT]",
  flags: {
    ...modelFlag,
    count: whole("How many machines (default 1)", 1, limits.unitsPerCall, { short: "n" }),
    ...machineFlags,
    "private-key": text("FILE", "With ssh:, the key to log in with"),
  },
  unsupported: ["--disks", "--public-key", "--series"],
  examples: ["", "-n 2 --constraints mem=2G", "lxd:3", "ssh:ubuntu@10.0.0.7"],
  async run([placement], { count, base, constraints, "private-key": privateKey, ...flags }) {
    if (placement?.startsWith("ssh:")) {
      for (const [flag, value] of Object.entries({ "-n": count, "--base": base, "--constraints": constraints })) {
        if (value !== undefined)
          throw usageError(`${flag} cannot be combined with ssh:`, "one host is added, as it is");
      }
      return addOwnHost(flags.model, placement, privateKey);
    }
    if (placement?.includes("@"))
      throw usageError("a host to log in to needs ssh: before it", "write: grigri add-machine ssh:USER@HOST");
    if (privateKey !== undefined) throw usageError("--private-key applies only to ssh:[USER@]HOST");
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("add-machine", { model, count, base, constraints, placement }));
  },
});

async function addOwnHost(named: string | undefined, destination: string, privateKey?: string): Promise<void> {
  const [{ addHost }, { withActivity }] = await Promise.all([
    import("../../admin/add-host.ts"),
    import("../activity.ts"),
  ]);
  const target = await openModel(named);
  const stop = new AbortController();
  // A second signal ends the command at once, and the same command then starts afresh.
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());
  const added = await withActivity("Adding the host", (reporter) =>
    addHost({ ...target, destination, privateKey, reporter, signal: stop.signal }),
  );
  await reportChanges(added);
}
