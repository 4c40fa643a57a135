import { asGrigriError, GrigriError } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import { type Call, callParams, type Stream, streamParams } from "../../protocol/operations.ts";
import { authorize } from "../access/authorize.ts";
import { onAccessChange } from "../access/watch.ts";
import { parseParams } from "../context.ts";
import { accessOperations } from "./access.ts";
import { addHost } from "./add-host.ts";
import { annotationOperations } from "./annotations.ts";
import { applicationOperations } from "./applications.ts";
import { authorityOperations } from "./authority.ts";
import { backupFeeds, backupOperations } from "./backups.ts";
import { bundleOperations } from "./bundles.ts";
import { charmhubOperations } from "./charmhub.ts";
import { cloudOperations } from "./clouds.ts";
import { constraintOperations } from "./constraints.ts";
import { contentOperations, contentStreams } from "./contents.ts";
import { visitOperations } from "./dashboard.ts";
import { databaseOperations } from "./database.ts";
import { deployOperations } from "./deploy.ts";
import { firewallOperations } from "./firewall.ts";
import { healthOperations } from "./health.ts";
import { historyOperations } from "./history.ts";
import { signed } from "./history-author.ts";
import { ledgerOperations } from "./ledger.ts";
import { machineOperations } from "./machines.ts";
import { memberOperations } from "./members.ts";
import { defaultsOperations } from "./model-defaults.ts";
import { modelOperations } from "./models.ts";
import type { CallContext, Handlers, StreamHandlers } from "./operation.ts";
import { poolOperations } from "./pools.ts";
import { refreshOperations } from "./refresh.ts";
import { relationOperations } from "./relations.ts";
import { resourceOperations } from "./resources.ts";
import { secretOperations } from "./secrets.ts";
import { showOperations } from "./show.ts";
import { spaceOperations } from "./spaces.ts";
import { sshOperations } from "./ssh.ts";
import { sshKeyOperations } from "./ssh-keys.ts";
import { statusOperations, statusStreams } from "./status.ts";
import { storageOperations } from "./storage.ts";
import { taskFeeds, taskOperations } from "./tasks.ts";
import { teardownOperations, teardownStreams } from "./teardown.ts";
import { unitOperations } from "./units.ts";
import { upgradeOperations } from "./upgrade.ts";
import { why } from "./why.ts";

const calls: Handlers<Call> = {
  ...annotationOperations,
  ...applicationOperations,
  ...contentOperations,
  ...charmhubOperations,
  ...cloudOperations,
  ...constraintOperations,
  ...defaultsOperations,
  ...firewallOperations,
  ...ledgerOperations,
  ...machineOperations,
  ...modelOperations,
  ...poolOperations,
  ...relationOperations,
  ...spaceOperations,
  ...sshOperations,
  ...sshKeyOperations,
  ...statusOperations,
  ...storageOperations,
  ...teardownOperations,
  ...taskOperations,
  ...secretOperations,
  ...resourceOperations,
  ...refreshOperations,
  ...showOperations,
  ...accessOperations,
  ...authorityOperations,
  ...visitOperations,
  ...backupOperations,
  ...databaseOperations,
  ...upgradeOperations,
  ...memberOperations,
  ...historyOperations,
  ...healthOperations,

  ...unitOperations,
  ...deployOperations,
  why,
  "add-host": addHost,
  ...bundleOperations,
};

const streams: StreamHandlers<Stream> = {
  ...statusStreams,

  ...backupFeeds,
  ...taskFeeds,
  ...contentStreams,
  ...teardownStreams,
};

function unknown(name: string): GrigriError {
  return new GrigriError("unsupported", `this controller has no operation "${name}"`, {
    hint: "it may be older than this client",
  });
}

export async function dispatchCall(context: CallContext, name: string, params: unknown): Promise<unknown> {
  const handler = own(calls, name) as ((context: CallContext, params: unknown) => unknown) | undefined;
  if (!handler) throw unknown(name);
  try {
    const allowed = authorize(context.world, context.caller, name, parseParams(callParams[name as Call], name, params));
    return await handler(signed(context, name), allowed.params);
  } catch (error) {
    throw asGrigriError(error);
  } finally {
    // A refusal, too, may rest on a change that is not yet on disk.
    await context.state.durable();
  }
}

export async function* dispatchStream(
  context: CallContext,
  name: string,
  params: unknown,
  signal: AbortSignal,
): AsyncIterable<unknown> {
  type Handler = (context: CallContext, params: unknown, signal: AbortSignal) => AsyncIterable<unknown>;
  const handler = own(streams, name) as Handler | undefined;
  if (!handler) throw unknown(name);
  const { world, state, caller } = context;
  const lost = new AbortController();
  const over = new AbortController();
  const end = (): void => over.abort();
  for (const each of [signal, lost.signal]) each.addEventListener("abort", end);
  if (signal.aborted) end();
  let stopWatching = (): void => {};
  try {
    const allowed = authorize(world, caller, name, parseParams(streamParams[name as Stream], name, params));
    stopWatching = onAccessChange(state, () => {
      try {
        allowed.recheck();
      } catch (error) {
        lost.abort(error);
      }
    });
    for await (const event of handler(context, allowed.params, over.signal)) {
      await state.durable();
      if (lost.signal.aborted) break;
      yield event;
    }
    lost.signal.throwIfAborted();
  } catch (error) {
    throw asGrigriError(lost.signal.reason ?? error);
  } finally {
    stopWatching();
    signal.removeEventListener("abort", end);
  }
}
