import type { Catalogue } from "../command.ts";

export const upgradeCommands: Catalogue[string] = {};
