import type { Catalogue } from "../command.ts";

export const debuggingCommands: Catalogue[string] = {};
