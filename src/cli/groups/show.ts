import type { Catalogue } from "../command.ts";

export const showCommands: Catalogue[string] = {};
