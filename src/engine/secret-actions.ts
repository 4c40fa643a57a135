import { pair } from "../model/secret-rows.ts";
import { removeRevision } from "../model/secrets.ts";
import type { Action } from "../plan/step.ts";
import type { ActionContext } from "./effect.ts";

export function onSecret({ model, key, at }: Pick<ActionContext, "model" | "key" | "at">, action: Action): undefined {
  const { secrets, secretRevisions } = model;
  if (action.do === "ask-for-rotation") secrets.update(secrets.need(key.name), { rotating: "due" });
  if (action.do !== "expire-revision" && action.do !== "retire-revision" && action.do !== "prune-revision") return;
  const revision = secretRevisions.need(pair(key.name, action.revision));
  if (action.do === "expire-revision") secretRevisions.update(revision, { expiredDue: true });
  else if (action.do === "retire-revision") secretRevisions.update(revision, { unused: "due" });
  else removeRevision(model, revision, at);
}
