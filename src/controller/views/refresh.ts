import { planRollout } from "../../plan/refresh-rollout.ts";
import type { View } from "../../plan/step.ts";

/** Where each staged refresh stands, for status. */
export function refreshNotes(view: View): string[] {
  return view.model.refreshes.all().flatMap(({ application: name }) => {
    const application = view.model.applications.need(name);
    const step = application.life === "alive" ? planRollout(view, application) : undefined;
    return step?.is === "wait" ? `application ${name}: ${step.reason}${step.next ? `; ${step.next}` : ""}` : [];
  });
}
