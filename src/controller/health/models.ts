/** Doctor's topics that concern what runs in the models. */

import { formatDuration } from "../../base/duration.ts";
import { clockFindings, type Finding, type HostHealth, type Topic } from "../../base/health.ts";
import { count } from "../../base/names.ts";
import { hasFirewall } from "../../model/firewall.ts";
import { setting } from "../../model/model-config.ts";
import { isHeld } from "../../model/restore-rows.ts";
import type { Model } from "../../model/world.ts";
import { explain, rootCauses } from "../../plan/explain.ts";
import type { Context } from "../context.ts";
import { firewallReport } from "../views/firewall.ts";
import { isLost } from "../views/status.ts";
import { readAfresh } from "./patience.ts";

const mostForwardingDelayMs = 60_000;

const within = ({ row }: Model, subject: string): string => `${subject} of model "${row.name}"`;
const run = ({ row }: Model, command: string): string => `"grigri ${command} -m ${row.name}"`;
/** The planners' advice assumes that theirs is the current model, and doctor speaks of all of them. */
const aimedAt = ({ row }: Model, advice: string): string =>
  advice.replaceAll(
    /"grigri (?!accept-restore|adopt|doctor|harvest|update-c)[a-z-]+(?![^"]* -m )(?=[ "])[^"]*/g,
    (command) => `${command} -m ${row.name}`,
  );

export function agentTopic({ world, engine }: Context): Topic {
  let connected = 0;
  const findings = world.models().flatMap((model) => {
    const view = engine.view(model);
    return model.machines.all().flatMap((machine): Finding[] => {
      const { id } = machine;
      const awaySince = view.awaySince(id);
      if (awaySince === null) connected++;
      const failure = machine.facts?.agent?.failure;
      if (awaySince === null && failure) {
        const reason = `its agent could not upgrade: ${failure.reason}`;
        return [
          { kind: "agent", subject: within(model, `machine ${id}`), reason, next: 'run "grigri upgrade-controller"' },
        ];
      }
      if (awaySince === null || !isLost(view, machine)) return [];
      const chain = explain(view, { kind: "machine", name: id });
      const away = `its agent has been away for ${formatDuration(view.now - awaySince)}`;
      const cause = chain.length > 1 ? (chain.at(-1)?.reason ?? "") : "";
      const usual = `check that it runs and can reach the controller; if it is gone for good, run ${run(model, `replace-machine ${id}`)}`;
      return [
        {
          kind: "agent",
          subject: within(model, `machine ${id}`),
          reason: cause.includes(away) ? cause : [away, cause].filter(Boolean).join(": "),
          next: aimedAt(model, chain.findLast(({ next }) => next)?.next ?? usual),
        },
      ];
    });
  });
  return { name: "agents", well: `${connected} connected, none lost`, findings };
}

export function progressTopic({ world, engine }: Context): Topic {
  let anyLost = false;
  const findings = world.models().flatMap((model) => {
    const view = engine.view(model);
    const lost = model.machines.all().filter((machine) => view.awaySince(machine.id) !== null && isLost(view, machine));
    anyLost ||= lost.length > 0;
    // The topic of agents gives these. A machine's former instances have the same subject, and other reasons.
    const causes = lost.flatMap(({ id }) => explain(view, { kind: "machine", name: id }).slice(1).slice(-1));
    const told = new Set(causes.map(({ subject, reason }) => `${subject}: ${reason}`));
    return rootCauses(view, engine.loop.waiting(model.row.uuid).values())
      .filter(({ trouble, subject, reason }) => trouble && !told.has(`${subject}: ${reason}`))
      .map(({ subject, reason, next = `${run(model, "why")} says more` }): Finding => {
        return { kind: "stuck", subject: within(model, subject), reason, next: aimedAt(model, next) };
      });
  });
  if (world.models().some(isHeld)) {
    const reason = "its restore has not been accepted, so nothing is removed";
    findings.unshift({
      kind: "stuck",
      subject: "the controller",
      reason,
      next: 'look at the differences, and run "grigri accept-restore"',
    });
  }
  return { name: "progress", well: anyLost ? "nothing else is stuck" : "nothing is stuck", findings };
}

export async function clockTopic(context: Context): Promise<Topic> {
  const { world, engine, ports } = context;
  const read = async (model: Model, id: string): Promise<Finding[] | undefined> => {
    const before = ports.clock.now();
    // An older agent cannot tell, and one that leaves is the next report's lost agent.
    const time = await context.askAgent(model, id, "clock", {}).catch(() => undefined);
    if (typeof time !== "number") return undefined;
    return clockFindings(within(model, `machine ${id}`), time - (before + ports.clock.now()) / 2);
  };
  const readings = await Promise.all(
    world.models().flatMap((model) => {
      const view = engine.view(model);
      return model.machines.keys().flatMap((id) => (view.awaySince(id) === null ? read(model, id) : []));
    }),
  );
  const told = readings.filter((reading) => reading !== undefined);
  const silent = told.length < readings.length ? `; ${readings.length - told.length} did not tell the time` : "";
  const well = `this client and ${count(told.length, "machine")} agree with the controller${silent}`;
  return { name: "clocks", well, findings: told.flat() };
}

export async function firewallTopic(context: Context): Promise<Topic> {
  const models = context.world.models().filter((model) => hasFirewall(model) && !model.row.teardown);
  const findings = (await Promise.all(models.map((model) => driftOf(context, model)))).flat();
  const well = models.length > 0 ? `as wanted in ${count(models.length, "model")}` : "no model has one";
  return { name: "firewall", well, findings };
}

async function driftOf({ world, engine, ports }: Context, model: Model): Promise<Finding[]> {
  const poller = engine.observers.firewall(model);
  const error = await readAfresh(ports.clock, poller);
  if (!world.model(model.row.uuid)) return [];
  const subject = within(model, "the firewall");
  if (error) return [{ kind: "firewall", subject, reason: error, next: "check the cloud and its credential" }];
  const report = firewallReport(engine.view(model), poller.list);
  const rules = report.groups.flatMap((group) => group.rules);
  const tally = (state: string): number => rules.filter((rule) => rule.state === state).length;
  const machines = (fault: "missing" | "foreign"): number => report.ports.filter((port) => port[fault].length).length;
  const finding = (kind: Finding["kind"], parts: [number, string, string][], advice: string): Finding[] => {
    const reason = parts.flatMap(([n, noun, rest]) => (n > 0 ? `${count(n, noun)} ${rest}` : [])).join(", ");
    return reason ? [{ kind, subject, reason, next: `${run(model, "firewall")} lists them; ${advice}` }] : [];
  };
  return [
    ...finding(
      "firewall",
      [
        [tally("missing"), "rule", "missing"],
        [tally("unwanted"), "rule", "no longer wanted"],
        [machines("missing"), "machine", "lacking a group"],
      ],
      "the controller repairs them by itself, and that command says what holds it up",
    ),
    ...finding(
      "foreign",
      [
        [tally("foreign"), "rule", "added by others"],
        [machines("foreign"), "machine", "in others' groups"],
      ],
      "grigri leaves them, so delete on the cloud any that you do not want",
    ),
  ];
}

export function logTopic({ world, ports }: Context, { logFailure, forwarding, path }: HostHealth): Topic {
  const findings = forwarding.flatMap(({ model: uuid, error, waitingSince }): Finding[] => {
    const model = world.model(uuid);
    const delayMs = ports.clock.now() - (waitingSince ?? Number.POSITIVE_INFINITY);
    if (!model || (!error && delayMs <= mostForwardingDelayMs)) return [];
    const behind = delayMs >= 0 ? `; lines have waited for ${formatDuration(delayMs)}` : "";
    return [
      {
        kind: "logs",
        subject: within(model, `syslog receiver ${setting(model.row, "syslog-host")}`),
        reason: `${error ?? "it is slow"}${behind}`,
        next: `check the receiver, and the syslog settings in ${run(model, "model-config")}; forwarding resumes by itself`,
      },
    ];
  });
  if (logFailure) {
    const next = `make room in ${path}, and check that the controller may write logs.db there`;
    findings.push({ kind: "logs", subject: "the log", reason: `lines are being lost: ${logFailure}`, next });
  }
  const forwarded = forwarding.length > 0 ? `, and forwarded for ${count(forwarding.length, "model")}` : "";
  return { name: "logs", well: `stored${forwarded}`, findings };
}
