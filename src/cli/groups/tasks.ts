import type { Catalogue } from "../command.ts";

export const taskCommands: Catalogue[string] = {};
