import type { Catalogue } from "../command.ts";

export const backupCommands: Catalogue[string] = {};
