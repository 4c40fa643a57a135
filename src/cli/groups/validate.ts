import type { Catalogue } from "../command.ts";

export const validateCommands: Catalogue[string] = {
  validate: { load: () => import("../commands/validate.ts") },
};
