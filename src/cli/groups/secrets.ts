import type { Catalogue } from "../command.ts";

export const secretCommands: Catalogue[string] = {};
