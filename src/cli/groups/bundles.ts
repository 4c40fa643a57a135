import type { Catalogue } from "../command.ts";

export const bundleCommands: Catalogue[string] = {};
