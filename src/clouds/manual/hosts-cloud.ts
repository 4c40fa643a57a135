/** What the two kinds of place share. An instance is a host that carries our mark, and removing it takes us off the host. */
import { GrigriError } from "../../base/errors.ts";
import type { CloudFacts, Instance } from "../../base/instances.ts";
import type { Strings } from "../../base/records.ts";
import type { Cloud, InstanceRef, InstanceSpec, Scope } from "../cloud.ts";
import type { Host, Task } from "./host.ts";
import type { Survey } from "./survey.ts";

const services = "grigri-controller.service grigri-agent.service";
/** Earlier lines are of an earlier claim. */
const journal = 'journalctl --no-pager --quiet --since "@$(stat -c %Y "$claim/id")"';

export abstract class HostsCloud implements Cloud {
  /** A claim whose connection broke may still be running. */
  readonly settleMs = 2000;

  abstract describe(): Promise<CloudFacts>;
  abstract list(controller: string): Promise<Instance[]>;
  abstract create(spec: InstanceSpec): Promise<Instance>;
  /** Undefined if it is certain that no host has it. */
  protected abstract hostOf(ref: InstanceRef): Promise<Host | undefined>;

  async start(ref: InstanceRef): Promise<void> {
    const script = `for unit in ${services}; do
      [ ! -e "/etc/systemd/system/$unit" ] || systemctl start "$unit" || exit; done; rm -f "$stopped"`;
    await this.must(ref, { what: "start our services", script });
  }

  async stop(ref: InstanceRef): Promise<void> {
    const script = `for unit in ${services}; do
      [ ! -e "/etc/systemd/system/$unit" ] || systemctl stop "$unit" || exit; done; : >"$stopped"`;
    await this.must(ref, { what: "stop our services", script });
  }

  async remove(ref: InstanceRef): Promise<void> {
    await (await this.hostOf(ref))?.remove(ref);
  }

  /** The removal script stays, and still works for the host's owner. */
  async release(ref: InstanceRef): Promise<void> {
    await this.must(ref, {
      what: "release the host",
      script: ': >"$claim/released" && sync "$claim/released" "$claim"',
    });
  }

  bootLog(ref: InstanceRef): Promise<string> {
    const script = `${journal} --output cat --lines 60 --unit 'grigri-*' || :`;
    return this.must(ref, { what: "read our services' journal", script });
  }

  async evidence(ref: InstanceRef): Promise<Strings> {
    const read = (script: string): Promise<string> => this.must(ref, { what: "collect evidence", script });
    const [ours, warnings] = await Promise.all([
      read(`${journal} --lines 300 --unit 'grigri-*' || :`),
      read(`${journal} --lines 100 --priority warning || :`),
    ]);
    return { "journal of grigri's services": ours, "warnings in the host's journal": warnings };
  }

  /** The hosts share nothing. */
  async removeShared({ controller, model }: Scope): Promise<void> {
    const left = (await this.list(controller)).find(({ mark }) => !model || mark?.model === model);
    if (left)
      throw new GrigriError("leftovers", `${left.displayName} may still carry our mark`, { detail: left.fault });
  }

  protected async must(ref: InstanceRef, task: Task): Promise<string> {
    const host = await this.hostOf(ref);
    if (!host) throw new GrigriError("not-found", `cannot ${task.what}: no host carries the mark of ${ref.mark.name}`);
    return host.must({ ...task, ref });
  }
}

export function instancesOn(host: Host, { claim, addresses }: Survey, controller: string): Instance[] {
  if (!claim || (claim.mark && claim.mark.controller !== controller)) return [];
  const { id, mark, isStopped, note } = claim;
  const state = isStopped ? "stopped" : "running";
  const name = mark?.name ?? (claim.name || host.name);
  return [{ id, name, mark, state, addresses, displayName: host.name, ...(note !== undefined && { note }) }];
}
