import type { Catalogue } from "../command.ts";

export const healthCommands: Catalogue[string] = {};
