import type { Catalogue } from "../command.ts";

export const historyCommands: Catalogue[string] = {};
