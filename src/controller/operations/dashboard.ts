import { endVisits, openVisit } from "../access/visits.ts";
import type { Handlers } from "./operation.ts";

export const visitOperations: Handlers<"open-dashboard" | "close-dashboard"> = {
  "open-dashboard": (context) => openVisit(context, context.caller.user),

  "close-dashboard"({ world, state, caller }, { visits }) {
    state.transact(() => endVisits(world, caller.user, visits));
    return null;
  },
};
