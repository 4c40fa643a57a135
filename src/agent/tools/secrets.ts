import { GrigriError } from "../../base/errors.ts";
import { applicationOf, isApplicationName, isUnitName } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import { parseSecretUri, secretNotFound } from "../../base/secrets.ts";
import { contentUsage, decodeSecretContent } from "../../host/secret-content.ts";
import { chosenRelation, relationFlag } from "./relations.ts";
import {
  chosenContent,
  chosenOwner,
  chosenSecret,
  chosenSettings,
  settingFlags,
  textFlag,
} from "./secret-arguments.ts";
import { badArgument, type Flag, type ToolCall, type Tools } from "./tool.ts";

const oneSecret = { usage: "ID", most: 1 };
const unitFlag: Flag = { value: "UNIT", help: "only this unit" };
const needsName = "require either a secret URI or label";

function chosenUnit({ flags }: ToolCall): string | undefined {
  const unit = flags.get("unit") || undefined;
  if (unit && !isUnitName(unit)) throw badArgument(`unit "${unit}" not valid`);
  return unit;
}

export const secretTools: Tools = {
  "secret-add": {
    summary: "Add a secret when the hook succeeds, and print its URI now.",
    args: { usage: contentUsage, most: Number.POSITIVE_INFINITY },
    flags: settingFlags,
    prints: true,
    async run(call) {
      const [owner, settings] = [chosenOwner(call), chosenSettings(call)];
      const content = await chosenContent(call, call.args);
      if (!content) throw badArgument("missing secret value or filename");
      return call.context.secretChanges.add(owner, content, settings);
    },
  },
  "secret-set": {
    summary: "Change a secret when the hook succeeds. New content replaces every key, in a new revision.",
    args: { usage: `ID ${contentUsage}`, most: Number.POSITIVE_INFINITY },
    flags: settingFlags,
    async run(call) {
      const [id, settings] = [chosenSecret(call), chosenSettings(call)];
      // ops names the application as the owner even of a unit's secret, so the flag is only checked.
      chosenOwner(call);
      await call.context.secretChanges.set(id, await chosenContent(call, call.args.slice(1)), settings);
    },
  },
  "secret-get": {
    summary: "Print a secret's content, at the revision that this unit tracks.",
    args: { usage: "[ID] [KEY[#base64]]", most: 2 },
    flags: {
      label: { value: "LABEL", help: "find it by this label; with an ID, give it this label" },
      peek: { help: "print the latest revision, this once" },
      refresh: { help: "print the latest revision, and track it" },
    },
    prints: true,
    async run(call) {
      const { context, args, flags } = call;
      const label = textFlag(call, "label");
      const [first] = args;
      if (first === undefined && !label) throw badArgument(needsName);
      if (flags.has("peek") && flags.has("refresh"))
        throw badArgument("specify one of --peek or --refresh but not both");
      const hasId = first !== undefined && (!label || args.length > 1 || first.includes(":") || parseSecretUri(first));
      const mode = flags.has("peek") ? "peek" : flags.has("refresh") ? "refresh" : "tracked";
      const content = await context.secretChanges.read({ id: hasId ? chosenSecret(call) : undefined, label, mode });
      const name = args[hasId ? 1 : 0];
      if (name === undefined) return decodeSecretContent(content);
      const key = name.replace(/#base64$/, "");
      const value = own(key === name ? decodeSecretContent(content) : content, key);
      if (value === undefined) throw new GrigriError("not-found", `secret key value "${key}" not found`);
      return value;
    },
  },
  "secret-info-get": {
    summary: "Print what is known of a secret that this unit manages, without its content.",
    args: { usage: "[ID]", most: 1 },
    flags: { label: { value: "LABEL", help: "find it by this label" } },
    prints: true,
    async run(call) {
      const label = textFlag(call, "label");
      if (label && call.args.length > 0) throw badArgument("specify either a secret URI or label but not both");
      if (!label && call.args.length === 0) throw badArgument(needsName);
      const wanted = label ?? chosenSecret(call);
      const managed = await call.context.secretChanges.managed();
      const found = [...managed].find(([id, info]) => (label ? info.label : id) === wanted);
      if (!found) throw secretNotFound(wanted);
      return Object.fromEntries([found]);
    },
  },
  "secret-ids": {
    summary: "List the secrets that this unit manages: its own and, for the leader, its application's.",
    prints: true,
    run: async ({ context }) => [...(await context.secretChanges.managed()).keys()].sort(),
  },
  "secret-grant": {
    summary: "Let the other side of a relation read a secret, from when the hook succeeds until the relation ends.",
    args: oneSecret,
    flags: { relation: relationFlag, unit: unitFlag },
    async run(call) {
      const [id, { id: relation, remoteApplication }] = [chosenSecret(call), chosenRelation(call)];
      const target = chosenUnit(call) ?? remoteApplication;
      if (applicationOf(target) !== remoteApplication)
        throw badArgument(`cannot specify unit "${target}" in relation to application "${remoteApplication}"`);
      await call.context.secretChanges.changeAccess(id, { allow: true, target, relation });
    },
  },
  "secret-revoke": {
    summary: "Take back a grant when the hook succeeds.",
    args: oneSecret,
    flags: {
      relation: relationFlag,
      app: { value: "APP", help: "this application, through any relation" },
      application: { value: "APP", help: "the same as --app" },
      unit: unitFlag,
    },
    async run(call) {
      const { flags } = call;
      const [id, unit] = [chosenSecret(call), chosenUnit(call)];
      const application = flags.get("app") || flags.get("application") || undefined;
      if (application && !isApplicationName(application)) throw badArgument(`application "${application}" not valid`);
      if (application && unit) throw badArgument("specify either application or unit");
      const named = unit ?? application;
      const relation = named && !flags.has("relation") ? undefined : chosenRelation(call);
      const target = named ?? relation?.remoteApplication ?? "";
      await call.context.secretChanges.changeAccess(id, { allow: false, target, relation: relation?.id ?? null });
    },
  },
  "secret-remove": {
    summary: "Remove a secret when the hook succeeds.",
    args: oneSecret,
    flags: { revision: { value: "N", help: "only this revision" } },
    async run(call) {
      const [id, revision] = [chosenSecret(call), call.flags.get("revision")];
      if (revision !== undefined && !/^[1-9]\d{0,14}$/.test(revision))
        throw badArgument(`invalid value "${revision}" for option --revision: expected a number from 1`);
      await call.context.secretChanges.remove(id, revision === undefined ? undefined : Number(revision));
    },
  },
};
