/** Users, their access, and disabled commands. */
import * as z from "zod";
import { accessLimits, type CommandSet, commandSets, type Level } from "../base/access.ts";
import { flag, model, text } from "./fields.ts";
import type { Changed } from "./results.ts";

const user = text;
const password = z.string().max(accessLimits.longestPassword);
const commands = z.enum(commandSets);
/** On the model or the cloud, or with neither, on the controller. */
const grant = z.object({ user, level: text, model: model.optional(), cloud: text.optional() });

export const accessCalls = {
  "add-user": z.object({ user, displayName: z.string().max(256).default("") }),
  /** The one call that takes the key of a registration string in place of a password. */
  register: z.object({ password }),
  login: z.object({}),
  /** Without `force`, it refuses a caller who has no password to come back with. */
  logout: z.object({ force: flag }),
  /** Only a superuser is told of others. */
  users: z.object({}),
  /** These two are about the caller, unless a user is named. */
  "show-user": z.object({ user: user.optional() }),
  "set-password": z.object({ user: user.optional(), password }),
  "reset-password": z.object({ user }),
  "enable-user": z.object({ user }),
  "disable-user": z.object({ user }),
  "remove-user": z.object({ user }),
  grant,
  revoke: grant,
  "disable-command": z.object({ model, commands, message: text.default("") }),
  "enable-command": z.object({ model, commands }),
  /** With no model, of every model that has any. */
  "disabled-commands": z.object({ model: model.optional() }),
  "enable-destroy-controller": z.object({}),
};

/** Times are ms since 1970. */
export interface UserInfo {
  readonly name: string;
  readonly displayName: string;
  /** On the controller. */
  readonly access: Level | "";
  readonly disabled: boolean;
  readonly since: number;
  readonly lastLogin: number | null;
}

/** The token stands for the password in later requests. */
export type Session = Readonly<{ token: string; access: Level }>;

export interface DisabledCommands {
  readonly name: string;
  readonly uuid: string;
  readonly owner: string;
  readonly blocks: readonly Readonly<{ commands: CommandSet; message: string }>[];
}

export type AccessResults = Record<
  "enable-user" | "disable-user" | "remove-user" | "grant" | "revoke" | "disable-command" | "enable-command",
  Changed
> &
  Record<"add-user" | "reset-password", { readonly key: string }> &
  Record<"register" | "login", Session> & {
    logout: null;
    users: readonly UserInfo[];
    "show-user": UserInfo;
    /** The user's sessions have ended, so a caller who changed their own password gets a new one. */
    "set-password": Session | null;
    "disabled-commands": readonly DisabledCommands[];
    "enable-destroy-controller": Changed;
  };
