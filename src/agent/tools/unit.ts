/** Tools about the unit itself: its config, status, log and stored state. */

import { GrigriError } from "../../base/errors.ts";
import { logLevels } from "../../base/log.ts";
import { mapValues } from "../../base/records.ts";
import { cut } from "../../base/text.ts";
import type { WorkloadStatus } from "../../protocol/agent.ts";
import { limits } from "../../protocol/wire.ts";
import { refusedAs } from "./context.ts";
import { formatOf } from "./output.ts";
import { fileFlag, keyValueArgs, readPatch, select } from "./settings.ts";
import { badArgument, required, type Tools } from "./tool.ts";

const settableStatuses = ["maintenance", "blocked", "waiting", "active"] as const;
const notLeader = "this unit is not the leader";

export const unitTools: Tools = {
  "config-get": {
    summary: "Print the application's config, or one option.",
    args: { usage: "[KEY]", most: 1 },
    flags: { all: { short: "a", help: "include options that have no value" } },
    prints: true,
    run({ context, args: [key], flags }) {
      if (key && flags.has("all")) throw badArgument("cannot use argument --all together with key");
      const shown = Object.entries(context.run.config).filter(([, value]) => value !== null || flags.has("all"));
      return select(Object.fromEntries(shown), key);
    },
  },
  "status-set": {
    summary: "Set the workload's status, at once.",
    args: { usage: `${settableStatuses.join("|")} [MESSAGE]`, most: 2 },
    flags: { application: { help: "set the application's status; leader only" } },
    async run({ context, args: [word, text = ""], flags }) {
      if (word === undefined) throw badArgument("invalid args, require <status> [message]");
      const status = settableStatuses.find((known) => known === word);
      if (!status) throw badArgument(`invalid status "${word}", expected one of [${settableStatuses.join(" ")}]`);
      const message = cut(context.secrets.maskPasswords(text), limits.statusLength);
      const params = { run: context.run.id, application: flags.has("application"), status, message };
      await refusedAs(notLeader, context.controller.call("status-set", params));
    },
  },
  "status-get": {
    summary: "Print the workload's status.",
    flags: {
      "include-data": { help: "print the message too" },
      application: { help: "print the status of the application and its units; leader only" },
    },
    prints: true,
    async run({ context, flags }) {
      const application = flags.has("application");
      const params = { run: context.run.id, application };
      const found = await refusedAs(notLeader, context.controller.call("status-get", params));
      if (!flags.has("include-data") && formatOf(flags) === "smart") return found.status;
      const show = ({ message, status }: WorkloadStatus): object =>
        flags.has("include-data") ? { message, status, "status-data": {} } : { status };
      if (!application) return show(found);
      // Juju nests the units, while ops looks for them at the top.
      const units = mapValues(found.units, show);
      return { "application-status": { ...show(found), units }, units };
    },
  },
  "application-version-set": {
    summary: "Set the workload's version, at once.",
    args: { usage: "VERSION", most: 1 },
    async run({ context, args }) {
      const version = cut(context.secrets.maskPasswords(required(args[0], "version")), limits.statusLength);
      await context.controller.call("version-set", { run: context.run.id, version });
    },
  },
  "juju-log": {
    summary: "Write a message to the model's log.",
    args: { usage: "MESSAGE ...", most: Number.POSITIVE_INFINITY },
    flags: {
      "log-level": { short: "l", value: "LEVEL", help: `one of ${logLevels.join(", ")}; by default INFO` },
      debug: { help: "log at DEBUG" },
    },
    run({ context, args, flags }) {
      required(args[0], "message");
      const asked = flags.has("debug") ? "DEBUG" : flags.get("log-level")?.toUpperCase();
      const level = asked === "WARN" ? "WARNING" : logLevels.find((known) => known === asked);
      context.log(level ?? "INFO", args.join(" "));
    },
  },
  "goal-state": {
    summary: "Print the units and relations that the application is meant to have.",
    prints: true,
    run: ({ context }) => context.controller.call("goal-state", { run: context.run.id }),
  },
  "state-get": {
    summary: "Print the unit's stored state, or one value.",
    args: { usage: "[KEY|-]", most: 1 },
    flags: { strict: { help: "fail if the key is missing" } },
    prints: true,
    async run({ context, args: [key], flags }) {
      const value = select(await context.state.read(), key);
      if (value === null && flags.has("strict")) throw new GrigriError("not-found", `"${key}" not found`);
      return value ?? "";
    },
  },
  "state-set": {
    summary: "Change the unit's stored state when the hook succeeds.",
    args: keyValueArgs,
    flags: { file: fileFlag },
    run: async (call) => call.context.state.write(await readPatch(call)),
  },
  "state-delete": {
    summary: "Delete a key from the unit's stored state when the hook succeeds.",
    args: { usage: "KEY", most: 1 },
    run: ({ context, args }) => context.state.write({ [required(args[0], "key")]: "" }),
  },
};
