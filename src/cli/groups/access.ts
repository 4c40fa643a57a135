import type { Catalogue } from "../command.ts";

export const accessCommands: Catalogue[string] = {};
