import { GrigriError } from "../../base/errors.ts";
import type { Context } from "../context.ts";
import type { Mover } from "../ports.ts";
import type { Handlers } from "./operation.ts";

export const databaseOperations: Handlers<"move-database" | "database-status"> = {
  async "move-database"(context, { url, tls }) {
    await moverOf(context).begin(url, tls, () => {
      const isDying = context.world.controller.life === "dying";
      if (isDying || context.ports.upgrades?.state().upgrading)
        throw new GrigriError(
          "conflict",
          `cannot move a controller that is being ${isDying ? "destroyed" : "upgraded"}`,
        );
    });
    return moverOf(context).state();
  },

  "database-status": (context) => moverOf(context).state(),
};

function moverOf({ ports }: Context): Mover {
  if (ports.mover) return ports.mover;
  throw new GrigriError("unsupported", "this controller has no files to move");
}
