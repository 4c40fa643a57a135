/** `doctor`: every topic is checked afresh and at once, and nothing is changed. */

import { formatDuration } from "../../base/duration.ts";
import { diskTopic, type Topic, topicNames, verdictOn } from "../../base/health.ts";
import { count } from "../../base/names.ts";
import { grigriVersion } from "../../base/version.ts";
import type { Context } from "../context.ts";
import { certificatesTopic, credentialTopic } from "../health/access.ts";
import { charmTopic } from "../health/charms.ts";
import { agentTopic, clockTopic, firewallTopic, logTopic, progressTopic } from "../health/models.ts";
import { gatherReport } from "../health/report.ts";
import { leakTopic } from "./ledger.ts";
import { memberTopics } from "./members.ts";
import type { Handlers } from "./operation.ts";

function controllerTopic({ world, engine }: Context): Topic {
  const models = world.models();
  const view = models[0] && engine.view(models[0]);
  const up = view ? `, serving for ${formatDuration(view.now - view.servingSince)}` : "";
  const { life, name } = world.controller;
  const next = `run "grigri destroy-controller ${name}" again to finish`;
  return {
    name: "controller",
    well: `grigri ${grigriVersion} with ${count(models.length, "model")}${up}`,
    findings:
      life === "dying"
        ? [{ kind: "controller", subject: `controller "${name}"`, reason: "it is being destroyed", next }]
        : [],
  };
}

export const healthOperations: Handlers<"doctor"> = {
  async doctor(context, { report }) {
    const { world, ports } = context;
    const read = await Promise.all(
      [clockTopic, credentialTopic, leakTopic, firewallTopic].map((each) => each(context)),
    );
    const host = ports.inspect?.();
    const topics = [
      ...read,
      ...memberTopics(context),
      ...[controllerTopic, agentTopic, progressTopic, charmTopic].map((each) => each(context)),
      ...(host
        ? [
            diskTopic(host, context.state.shortage !== undefined),
            certificatesTopic(context, host),
            logTopic(context, host),
          ]
        : []),
    ].sort((a, b) => topicNames.indexOf(a.name) - topicNames.indexOf(b.name));
    const findings = topics.flatMap((topic) => topic.findings);
    return {
      clouds: [...new Set(world.tables.clouds.all().map(({ name }) => name))],
      checks: topics.map(verdictOn),
      ...(report ? await gatherReport(context, host, findings) : { findings }),
      now: ports.clock.now(),
    };
  },
};
