import { GrigriError } from "../../base/errors.ts";
import type { Origin } from "../../charm/origin.ts";
import { readVersionedName } from "../../client/charmhub/names.ts";
import { absolutePath, localPath, uploadAndApply, withWarnings } from "../../client/deploy.ts";
import { onlyFiles, type ResourceSource, uploadResources } from "../../client/resources.ts";
import { type LocalCharm, readCharm } from "../../host/charm-source.ts";
import { readAssignments } from "../assignments.ts";
import { readBindings } from "../bindings.ts";
import { defineCommand } from "../command.ts";
import { askConsent } from "../consent.ts";
import { duration, list, optionalToggle, refuseTogether, text, toggle, usageError, whole } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { readResources } from "../resource-flags.ts";
import { modelFlag, openModel } from "../session.ts";
import { configFlag, readConfigFlag } from "../settings.ts";
import { note, warn } from "../terminal.ts";

const batchTimeoutMs = 600_000;
/** The flags that choose a charm or its terms, which a rollback and a resumed refresh already have. */
const choices = [
  "path",
  "watch",
  "switch",
  "channel",
  "revision",
  "base",
  "config",
  "resource",
  "storage",
  "bind",
  "force-base",
  "force-units",
  "allow-unisolated",
] as const;

type NextCharm = LocalCharm & Readonly<{ origin?: Origin; resources: Readonly<Record<string, ResourceSource>> }>;

export const command = defineCommand({
  summary: "Give an application a new charm.",
  details: `With no flags, it takes the newest revision in the channel that the application follows. Each unit then runs
upgrade-charm and config-changed; "grigri wait" follows that.

With --batch, a few units move at a time, the leader last. The controller halts that if one fails a hook or does not
return to active; --resume carries on, and --rollback undoes the last refresh, staged or not.

With --watch, each change saved in the folder is laid over the deployed charm, whose built dependencies stay, and a hook
that has failed is retried at once.`,
  arguments: "APP",
  flags: {
    ...modelFlag,
    path: text("PATH", "A charm folder or a .charm file"),
    watch: toggle("Keep sending the changes that are saved in --path"),
    switch: text("CHARM", "Change over to another charm, in the store or at a path"),
    channel: text("CHANNEL", "The store's channel to follow from now on"),
    revision: whole("This revision in the store", 0, 1e9),
    base: text("BASE", "The base to choose the charm for, and to put new units on"),
    ...configFlag,
    resource: list("NAME=FILE|NAME=REVISION", "A resource to change as well; may be repeated"),
    storage: list("STORE=DIRECTIVE", "A store's pool, size and count; may be repeated"),
    bind: list("'[ENDPOINT=]SPACE ...'", "The network space of an endpoint, or of all the others"),
    trust: optionalToggle("Let the charm read the cloud's credential; --trust=false takes that back"),
    batch: whole("Move this many units at a time", 1, 100_000),
    "batch-timeout": duration("Halt if a batch is not active again after this long (default: 10m)"),
    resume: toggle("Carry on with a staged refresh; with --force, without the units that halted it"),
    rollback: toggle("Go back to the charm, resources and configuration from before the last refresh"),
    force: toggle("Accept an LXD profile, an assumption or a binding that would be refused"),
    "force-base": toggle("Accept a charm that does not list the application's base"),
    "force-units": toggle("Give the charm to units in error too, without upgrade-charm"),
    "allow-unisolated": toggle("With --switch, agree to run the charm as you, on a cloud without isolation"),
  },
  unsupported: ["--force-series"],
  examples: [
    "postgresql --channel 14/edge",
    "web --path ./web.charm --force-units",
    "web --path ./web --watch",
    "web --batch 2 --batch-timeout 5m",
    "web --rollback",
  ],
  async run([application = ""], flags) {
    refuseTogether(flags, ["path", "switch"], ["path", "revision"], ["path", "channel"], ["switch", "revision"]);
    const { base, channel, revision, force, "force-base": forceBase, "force-units": forceUnits } = flags;
    refuseTogether(flags, ["rollback", "resume"], ["rollback", "force"], ["watch", "batch"]);
    const { batch, "batch-timeout": timeoutMs } = flags;
    if (timeoutMs !== undefined && timeoutMs < 1000) throw usageError("--batch-timeout must be at least 1s");
    if (timeoutMs && !batch && !flags.resume) throw usageError("--batch-timeout needs --batch or --resume");
    const pace = batch ? { batch, timeoutMs: timeoutMs ?? batchTimeoutMs } : undefined;
    if (flags.rollback || flags.resume) {
      const mode = flags.rollback ? "rollback" : "resume";
      for (const other of choices) refuseTogether(flags, [mode, other]);
      if (flags.trust !== undefined) throw usageError(`--${mode} cannot be combined with --trust`);
      const { connection, model } = await openModel(flags.model);
      if (flags.rollback) return reportChanges(await connection.call("rollback-refresh", { model, application, pace }));
      return reportChanges(await connection.call("resume-refresh", { model, application, batch, timeoutMs, force }));
    }
    const path = flags.path ? absolutePath(flags.path) : flags.switch && localPath(flags.switch);
    if (flags.watch) {
      if (!flags.path || !path) throw usageError("--watch needs --path, with the charm's folder");
      for (const other of ["base", "config", "resource", "storage", "bind"] as const)
        refuseTogether(flags, ["watch", other]);
      if (flags.trust !== undefined) throw usageError("--watch cannot be combined with --trust");
      const { watchCharm } = await import("../refresh-watch.ts");
      return watchCharm(path, flags.model, { application, force, forceBase });
    }
    if (path && channel) throw usageError("--channel is for a charm in the store");
    const storage = readAssignments(flags.storage, "STORE=DIRECTIVE");
    const bindings = readBindings(flags.bind);
    const given = readResources(flags.resource);
    const config = await readConfigFlag(flags.config, application);
    const { connection, model } = await openModel(flags.model);
    const current = await connection.call("application-charm", { model, application });

    let charm: NextCharm;
    if (path) charm = { resources: onlyFiles(given), ...(await readCharm(path)) };
    else if (current.origin || flags.switch) {
      const [{ openStore }, { fetchNextCharm }] = await Promise.all([
        import("../store.ts"),
        import("../../client/refresh.ts"),
      ]);
      const switchTo = flags.switch === undefined ? undefined : readVersionedName(flags.switch, warn);
      const asked = { switchTo, channel, revision, base, forceBase, resources: given };
      charm = await fetchNextCharm(await openStore(connection, model), current, asked);
    } else {
      throw new GrigriError("invalid", "refreshing a local charm requires either --path or --switch", {
        hint: `run "grigri refresh ${application} --path PATH"`,
      });
    }

    const resources = await uploadResources(connection, charm.definition, charm.resources);
    const terms = { base, config, storage, bindings, resources, trust: flags.trust, force, forceBase, forceUnits };
    // Juju gives a local charm a new revision each time, so tests of upgrade-charm refresh to the same file.
    const which = {
      charm: charm.sha256,
      origin: charm.origin,
      switch: flags.switch !== undefined,
      again: !charm.origin,
    };
    const consent = { model, allowUnisolated: flags["allow-unisolated"], askConsent };
    const result = await uploadAndApply(connection, [charm], consent, (allowUnisolated) =>
      connection.call("refresh", { model, application, ...which, ...terms, pace, allowUnisolated }),
    );
    if (result.changes.length > 0) return reportChanges(withWarnings(result, charm.warnings));
    for (const warning of result.warnings) warn(warning);
    note(`charm "${charm.definition.name}": already up-to-date`);
  },
});
