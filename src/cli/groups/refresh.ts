import type { Catalogue } from "../command.ts";

export const refreshCommands: Catalogue[string] = {};
