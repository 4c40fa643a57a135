/** Starts the agent's logic on a real machine. */

import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { LogEntry, LogLevel } from "../../base/log.ts";
import { machineTag } from "../../base/names.ts";
import type { Channel } from "../../base/ports.ts";
import { same } from "../../base/records.ts";
import { fingerprintsOf } from "../../host/certificate-chain.ts";
import { readVersioned } from "../../host/files.ts";
import { systemClock, systemRandom } from "../../host/system.ts";
import type { AgentSeed, MachineFacts } from "../../protocol/agent.ts";
import { type Agent, startAgent } from "../agent.ts";
import { isOnLocalCloud } from "../link.ts";
import { heldAuthorities } from "./authorities.ts";
import { bootingFor } from "./booting.ts";
import { searchPath } from "./commands.ts";
import { addressesOf, type Dial, dialer, learnAddresses, type Route, readRoute } from "./dial.ts";
import { runErrand } from "./errands.ts";
import { changingFacts, machineFacts } from "./facts.ts";
import { findProgram } from "./hook-file.ts";
import { agentFolder, Layout } from "./layout.ts";
import { LogFiles, spoolFile } from "./log-files.ts";
import { becomeOnlyAgent } from "./only-agent.ts";
import { OutputPipes } from "./output-pipes.ts";
import { reboot } from "./reboot.ts";
import { processRunner } from "./runner.ts";
import { savedFiles } from "./saved-files.ts";
import { configureMachine } from "./settings/configure.ts";
import { storagePlaces } from "./storage/places.ts";
import { SystemStorage } from "./storage/system-storage.ts";
import { linkExec, writeToolFolder } from "./tool-folder.ts";
import { listenForTools } from "./tool-server.ts";
import { machineProgram } from "./upgrade-program.ts";
import { openChannel } from "./web-socket.ts";

const addressCheckMs = 5000;

/** `program` is the command line that starts this agent. Changes the working directory. */
export async function startOnMachine(root: string, program: readonly string[]): Promise<Agent> {
  const seed = readSeed(join(agentFolder(root), "seed.json"));
  const layout = new Layout(realpathSync(root), seed.machine);
  const folder = agentFolder(layout.root);
  process.chdir(folder);
  // Hooks inherit this, and what they install must be readable by the users that services run as.
  process.umask(0o022);
  await becomeOnlyAgent(join(folder, "running"));
  mkdirSync(layout.agents, { recursive: true });
  mkdirSync(layout.own, { recursive: true, mode: 0o700 });
  writeToolFolder(layout.machineTools, seed.base, { perl: findProgram("perl", searchPath(layout)), agent: program });

  const logFiles = new LogFiles(layout.logs);
  process.on("exit", () => logFiles.flush());
  /** Set from the start of an uninstall, which deletes the files that it is read from. */
  let lastRoute: Route | undefined;
  const isLeaving = (): boolean => lastRoute !== undefined;
  // A line would make the logs' folder again.
  const writeLog = (entry: LogEntry): void => void (isLeaving() || logFiles.write(entry));
  const log = (level: LogLevel, module: string, message: string): void =>
    writeLog({ time: Date.now(), entity: machineTag(seed.machine), level, module, message });
  try {
    linkExec(layout);
  } catch (error) {
    // An image may keep /usr read-only, and most charms never miss it.
    log("WARNING", "juju.agent", `cannot install juju-exec: ${describeError(error)}`);
  }
  const pipes = new OutputPipes(join(layout.own, "output"), (message) => log("DEBUG", "daemon", message));
  const dial = dialer(seed, folder, () => lastRoute);
  // A local machine boots no image, and what it sees in /run may be its host's.
  const isLocal = isOnLocalCloud(seed);
  let hasMembers = false;
  const hasOthers = (): boolean => (isLocal ? addressesOf(seed.addresses, folder).length > 1 : hasMembers);
  const tools = await listenForTools(layout.toolSocket, (call) => agent.exec(call));
  const agent: Agent = startAgent(seed, {
    clock: systemClock(),
    random: systemRandom,
    ...connectionWithFacts(dial, layout, seed, { hasOthers, isLeaving }),
    learn(addresses) {
      hasMembers = addresses.length > 1;
      if (!isLocal) learnAddresses(addresses, folder);
    },
    ...(!isLocal && { bootingFor: () => bootingFor(layout.root) }),
    ...(layout.isWholeMachine && {
      configure: (settings, how) => configureMachine(layout.root, program, settings, how),
    }),
    async errand(errand, request, note) {
      if (errand !== "uninstall") return runErrand(layout, errand, request, note);
      logFiles.flush();
      lastRoute = readRoute(seed, folder);
      return runErrand(layout, errand, request, note).catch((error) => {
        lastRoute = undefined;
        throw error;
      });
    },
    // Its unit is gone, so systemd does not start it again, and ends the daemons that hooks have left.
    end: () => process.exit(0),
    reboot: () => reboot(layout, seed),
    program: machineProgram(layout.root, dial),
    saved: savedFiles(layout.own),
    runner: processRunner({ seed, layout, dial, pipes, tools }),
    storage: new SystemStorage(storagePlaces(layout), program),
    log: writeLog,
    logSpool: spoolFile(join(layout.own, "log-spool.jsonl")),
  });
  return agent;
}

/** Early in a boot, before the agent and any workload. */
export function restoreStorage(program: readonly string[]): Promise<void> {
  const layout = new Layout("/", readSeed(join(agentFolder("/"), "seed.json")).machine);
  const storage = new SystemStorage(storagePlaces(layout), program);
  return storage.restore((level, message) => process.stderr.write(`${level} ${message}\n`));
}

function readSeed(path: string): AgentSeed {
  const seed = readVersioned<AgentSeed>(path, 1);
  if (seed) return seed;
  throw new GrigriError("not-found", `cannot start the agent: ${path} does not exist`, {
    hint: "--root must name the root folder of a machine that a controller made",
  });
}

/** Facts travel only in hello, so a change of address or host key is told by connecting again. */
function connectionWithFacts(
  dial: Dial,
  layout: Layout,
  { caCert }: AgentSeed,
  { hasOthers, isLeaving }: Readonly<{ hasOthers(): boolean; isLeaving(): boolean }>,
): { connect(): Promise<Channel>; facts(): MachineFacts } {
  let channel: Channel | undefined;
  let told: MachineFacts | undefined;
  setInterval(() => {
    // An uninstall changes the SSH user, and hanging up to say so would lose its answer.
    if (told && !isLeaving() && !same(told, { ...told, ...changingFacts(layout) })) channel?.close();
  }, addressCheckMs);
  return {
    async connect() {
      channel = await openChannel(await dial(), hasOthers);
      return channel;
    },
    facts() {
      const authorities = fingerprintsOf(heldAuthorities(agentFolder(layout.root), caCert)).slice(0, 16);
      told = { ...machineFacts(layout), authorities };
      return told;
    },
  };
}
