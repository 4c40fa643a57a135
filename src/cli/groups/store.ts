import type { Catalogue } from "../command.ts";

export const storeCommands: Catalogue[string] = {};
