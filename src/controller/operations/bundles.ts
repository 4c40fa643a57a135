/** Bundles as desired state. A plan is a deploy that is rolled back, so the two cannot differ. */
import { GrigriError, type Problem } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import { checkBundle } from "../../charm/bundle-check.ts";
import { asDeployed, type BundleChange } from "../../charm/bundle-plan.ts";
import type { CharmDefinition } from "../../charm/definition.ts";
import type { Model } from "../../model/world.ts";
import { compareBundle } from "../../plan/bundle/compare.ts";
import { diffBundle } from "../../plan/bundle/diff.ts";
import { exportBundle, liveApplications } from "../../plan/bundle/export.ts";
import type { Desired, WantedCharm } from "../../plan/bundle/steps.ts";
import type { bundleCalls } from "../../protocol/bundles.ts";
import { digest } from "../secrets.ts";
import { BundleSteps } from "./bundle-steps.ts";
import { requireConsent } from "./deploy.ts";
import { baseTarget } from "./machine-terms.ts";
import { type Edit, findModel, type Handlers, type Params } from "./operation.ts";
import { grow } from "./placement.ts";
import { isAnotherCharm } from "./refresh.ts";
import { contentsOf, requireUploaded } from "./resources.ts";

type Request = Omit<Params<"deploy-bundle">, "plan">;
type Definitions = Readonly<Record<string, CharmDefinition>>;

export const bundleOperations: Handlers<keyof typeof bundleCalls> = {
  "deployed-charms"(context, params) {
    const model = findModel(context, params.model);
    const applications = liveApplications(model).map(({ name, charm, origin, base }) => [
      name,
      { sha256: charm, origin, base, resources: contentsOf(model.resources.where("application", name)) },
    ]);
    return {
      target: baseTarget(model, false),
      charms: Object.fromEntries(model.charms.all().map(({ sha256, ...charm }) => [sha256, charm])),
      applications: Object.fromEntries(applications),
    };
  },

  "plan-bundle"(context, params) {
    const model = findModel(context, params.model);
    const desired = desiredBy(model, params, params.definitions);
    const size = (prune: boolean): number =>
      compareBundle(model, { ...desired, prune }).steps.reduce(
        (sum, step) => sum + (step.kind.startsWith("change") && "settings" in step ? step.settings.length : 1),
        0,
      );
    const trial = { ...params, dryRun: true };
    let changes: BundleChange[] = [];
    const { warnings } = grow(context, trial, (change) => {
      changes = reconcile(change, desired, params);
    });
    return { id: idOf(model, changes), changes, prunable: size(true) - size(false), warnings };
  },

  async "deploy-bundle"(context, params) {
    const definitions: Record<string, CharmDefinition> = {};
    for (const { sha256, resources } of Object.values(params.charms)) {
      definitions[sha256] ??=
        findModel(context, params.model).charms.get(sha256)?.definition ??
        (await context.ports.charms.definition(sha256));
      requireUploaded(context, resources);
    }
    return grow(context, params, (change) => {
      const { model } = change;
      const desired = desiredBy(model, params, definitions);
      const arriving = [...desired.charms].filter(([name, { definition, origin }]) => {
        const present = model.applications.get(name);
        return !present || isAnotherCharm(model, present, definition, origin);
      });
      const changes = reconcile(change, desired, params);
      if (params.plan !== undefined && params.plan !== idOf(model, changes)) {
        throw new GrigriError("conflict", "the plan has changed since it was shown, so nothing was changed", {
          hint: "the model, the bundle or a charm is no longer what it was; look at the plan again",
        });
      }
      requireConsent(
        model,
        arriving.map(([, { definition }]) => definition.name),
        params.allowUnisolated,
      );
    });
  },

  "diff-bundle"(context, params) {
    const model = findModel(context, params.model);
    refuseAny(checkBundle(params.bundle, new Map(), baseTarget(model, true)));
    return diffBundle(model, params.bundle, params);
  },

  "export-bundle"(context, params) {
    const model = findModel(context, params.model);
    if (liveApplications(model).length > 0) return exportBundle(model, params);
    throw new GrigriError("not-found", "nothing to export as there are no applications");
  },
};

function desiredBy(model: Model, request: Request, definitions: Definitions): Desired {
  const { bundle, machines, prune } = request;
  const charms = new Map<string, WantedCharm>();
  const checked = new Map<string, CharmDefinition>();
  for (const { name } of bundle.applications) {
    const charm = own(request.charms, name);
    const definition = charm && (model.charms.get(charm.sha256)?.definition ?? definitions[charm.sha256]);
    if (!charm || !definition) throw new GrigriError("invalid", `the charm of "${name}" was not sent`);
    charms.set(name, { ...charm, definition });
    checked.set(`/${name}`, model.applications.get(name)?.charm === charm.sha256 ? asDeployed(definition) : definition);
  }
  // One name in the store may stand for another revision in each application, so each gets a path of its own.
  const applications = bundle.applications.map((each) => ({ ...each, charm: `/${each.name}` }));
  refuseAny(checkBundle({ ...bundle, applications }, checked, baseTarget(model, request.force)));
  return { bundle, charms, machines, prune };
}

function reconcile(change: Edit, desired: Desired, request: Request): BundleChange[] {
  const comparison = compareBundle(change.model, desired);
  const steps = new BundleSteps(change, comparison.machines, request);
  change.warnings.push(...comparison.warnings);
  const problems = [...comparison.problems];
  // The other steps need every application, and would only repeat their problems.
  const [first, rest] = [true, false].map((is) => comparison.steps.filter((step) => "wanted" in step === is));
  for (const phase of [first, rest]) {
    problems.push(...(phase ?? []).flatMap((step) => steps.take(step) ?? []));
    refuseAny(problems);
  }
  return steps.changes;
}

function refuseAny(found: readonly Problem[]): void {
  // Each of an application's units may fail for one cause.
  const problems = [...new Map(found.map((each) => [`${each.at} ${each.message}`, each])).values()];
  if (problems.length === 0) return;
  throw new GrigriError("invalid", `the bundle has ${count(problems.length, "problem")}, so nothing was changed`, {
    problems,
  });
}

/** Of the effects alone: moving a line of the bundle leaves it as it is. */
function idOf({ row }: Model, changes: readonly BundleChange[]): string {
  return digest(JSON.stringify([row.uuid, changes.map(({ at: _, ...change }) => change)])).slice(0, 16);
}
