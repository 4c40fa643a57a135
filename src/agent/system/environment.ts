import { homedir } from "node:os";
import { hookName } from "../../base/hooks.ts";
import { type Strings, without } from "../../base/records.ts";
import { execAction } from "../../base/tasks.ts";
import { jujuVersion } from "../../base/version.ts";
import type { AgentSeed, HookRun, TaskRun } from "../../protocol/agent.ts";
import { searchPath } from "./commands.ts";
import type { Layout } from "./layout.ts";

export function taskEnvironment(task: TaskRun, context: string, seed: AgentSeed, layout: Layout): Strings {
  if (!task.context) {
    return {
      DEBIAN_FRONTEND: "noninteractive",
      // Juju's name makes `juju-exec` refuse to run, as it must where it would wait for its own caller's lock.
      [task.locks ? "JUJU_CONTEXT_ID" : "GRIGRI_CONTEXT_ID"]: context,
      HOME: homedir(),
      JUJU_MACHINE_ID: seed.machine,
      LANG: "C.UTF-8",
      PATH: layout.isWholeMachine ? searchPath(layout) : `${layout.programs}:${searchPath(layout)}`,
      PERL_BADLANG: "0",
      ...(!layout.isWholeMachine && { GRIGRI_MACHINE_ROOT: layout.root }),
    };
  }
  const common = { ...hookEnvironment(task.context, context, seed, layout), JUJU_HOOK_NAME: "" };
  if (task.action === execAction) return without(common, ["JUJU_DISPATCH_PATH"]);
  return {
    ...common,
    JUJU_ACTION_NAME: task.action,
    JUJU_ACTION_TAG: `action-${task.task}`,
    JUJU_ACTION_UUID: String(task.task),
    JUJU_DISPATCH_PATH: `actions/${task.action}`,
  };
}

/** All of a hook's environment: nothing is inherited from the agent. */
export function hookEnvironment(run: HookRun, context: string, seed: AgentSeed, layout: Layout): Strings {
  const { hook, unit } = run;
  const storage = "storage" in hook && run.storage?.find(({ id }) => id === hook.storage);
  return {
    APT_LISTCHANGES_FRONTEND: "none",
    CLOUD_API_VERSION: "",
    DEBIAN_FRONTEND: "noninteractive",
    JUJU_CHARM_FTP_PROXY: "",
    JUJU_CHARM_HTTP_PROXY: "",
    JUJU_CHARM_HTTPS_PROXY: "",
    JUJU_CHARM_NO_PROXY: "",
    JUJU_PRINCIPAL_UNIT: run.principal ?? "",
    JUJU_SLA: "unsupported",
    LANG: "C.UTF-8",
    // Where that locale is missing, Perl would complain on the standard error of every tool.
    PERL_BADLANG: "0",
    TERM: "tmux-256color",
    ...run.environment,
    CHARM_DIR: layout.charm(unit),
    JUJU_AGENT_SOCKET_ADDRESS: layout.toolSocket,
    JUJU_AGENT_SOCKET_NETWORK: "unix",
    JUJU_API_ADDRESSES: run.apiAddresses.join(" "),
    JUJU_AVAILABILITY_ZONE: run.zone,
    JUJU_CHARM_DIR: layout.charm(unit),
    JUJU_CONTEXT_ID: context,
    JUJU_DISPATCH_PATH: `hooks/${hookName(hook)}`,
    JUJU_HOOK_NAME: hookName(hook),
    JUJU_MACHINE_ID: seed.machine,
    JUJU_MODEL_NAME: run.modelName,
    JUJU_MODEL_UUID: seed.model,
    JUJU_UNIT_NAME: unit,
    JUJU_VERSION: jujuVersion,
    PATH: `${layout.unitTools(unit)}:${searchPath(layout)}`,
    ...(!layout.isWholeMachine && { GRIGRI_MACHINE_ROOT: layout.root }),
    ...("storage" in hook && { JUJU_STORAGE_ID: hook.storage }),
    ...(storage && { JUJU_STORAGE_KIND: storage.kind, JUJU_STORAGE_LOCATION: storage.location }),
    ...("secret" in hook && {
      JUJU_SECRET_ID: hook.secret,
      JUJU_SECRET_LABEL: hook.label,
      ...(hook.revision !== undefined && { JUJU_SECRET_REVISION: String(hook.revision) }),
    }),
    ...("relation" in hook && {
      JUJU_RELATION: hook.endpoint,
      JUJU_RELATION_ID: `${hook.endpoint}:${hook.relation}`,
      JUJU_REMOTE_APP: hook.remoteApplication,
      JUJU_REMOTE_UNIT: hook.remoteUnit ?? "",
      ...(hook.departingUnit !== undefined && { JUJU_DEPARTING_UNIT: hook.departingUnit }),
    }),
  };
}
