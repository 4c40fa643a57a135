/** The targets that are a controller's ways in, and the hook tools in front of one. */
import type { ToolResult } from "../../src/agent/ports.ts";
import { GrigriError } from "../../src/base/errors.ts";
import { facades } from "../../src/controller/juju-api/facades/index.ts";
import { agentCalls } from "../../src/protocol/agent.ts";
import { dashboardCalls, dashboardRoutes, dashboardStreams } from "../../src/protocol/dashboard-wire.ts";
import { callParams, streamParams } from "../../src/protocol/operations.ts";
import { protocolVersion, routes } from "../../src/protocol/wire.ts";
import { charmSha256 } from "../sim/charm.ts";
import { pick, spoilText, spoilValue, toJson } from "./mutate.ts";
import { parametersFor } from "./parameters.ts";
import { signOfBug, type Target } from "./round.ts";
import { type Line, Stage } from "./stage.ts";

/** These would leave the rest of a round little to work on, so they come only at its end. */
const ruinous =
  /^(destroy|disable-command|logout|set-password|reset-password|remove-(application|machine|unit))|Destroy|Password/;

function choose<T extends readonly [string, ...unknown[]]>({ chance, inputs }, choices: readonly T[], left: number): T {
  return pick(chance, left > inputs / 10 ? choices.filter(([name]) => !ruinous.test(name)) : choices);
}

const operations: Target = (round) =>
  Stage.play(round, async (stage) => async (left) => {
    const [name, schema] = choose(round, Object.entries({ ...callParams, ...streamParams }), left);
    const json = toJson(parametersFor(round.chance, schema, {}));
    const body = round.chance.happens(0.03) ? spoilText(round.chance, json) : json;
    const path = (name in callParams ? routes.call : routes.stream) + name;
    await stage.attempt(`${name} ${body}`, () => stage.http("POST", path, body));
  });

const httpRoutes: Target = (round) =>
  Stage.play(round, async (stage) => async () => {
    const { chance } = round;
    const spoilt = (text: string): string =>
      chance.happens(0.3) ? spoilText(chance, text, 4000).replaceAll(/[^!-\xff]/g, "%20") : text;
    const [method, path] = pick(chance, [
      ...["GET", "HEAD", "PUT"].flatMap((each) =>
        [routes.charm, routes.resource].map((at) => [each, at + charmSha256]),
      ),
      ...[routes.runtime + charmSha256, routes.metrics, routes.health, "/dashboard/a.js"].map((at) => ["GET", at]),
      ["POST", `${routes.call}controller`],
      ["POST", `/model/${stage.model}/charms?series=jammy`],
      ["PUT", `/model/${stage.model}/applications/web/resources/seed?pendingid=`],
    ]);
    const account = pick(chance, [`admin:${stage.token}`, `user-admin:${stage.token}`, `machine-0@${stage.model}:x`]);
    const headers = {
      authorization: `Basic ${Buffer.from(spoilt(account.split(":")[0]) + account.slice(account.indexOf(":"))).toString("base64")}`,
      [pick(chance, ["grigri-trusts", "content-sha384", "origin", "accept-encoding"])]: spoilt("a,b"),
    };
    const target = `/${spoilt(path.slice(1))}`;
    const body = ["PUT", "POST"].includes(method) ? spoilText(chance, "{}") : "";
    await stage.attempt(toJson([method, target, headers, body]), () => stage.http(method, target, body, headers));
  });

function jujuError({ message, info }): GrigriError {
  return new GrigriError(info["grigri-code"], message);
}

const jujuApi: Target = (round) =>
  Stage.play(round, async (stage) => {
    const { chance } = round;
    const methods = Object.entries(facades).flatMap(([type, { methods, versions, on }]) =>
      Object.entries(methods).map(([request, { params }]) => [request, type, versions[0], on, params] as const),
    );
    const lines = new Map();
    const send = async (on: string, frame: string) => {
      if (!lines.get(on)?.isOpen()) {
        const line = await stage.dial(on === "controller" ? "/api" : `/model/${stage.model}/api`);
        const params = { "auth-tag": "user-admin", credentials: stage.token };
        await line.ask([toJson({ type: "Admin", request: "Login", params })], () => true);
        lines.set(on, line);
      }
      const { error: message, "error-info": info, response } = await lines.get(on).ask([frame], () => true);
      if (message) throw jujuError({ message, info });
      // Each entry of a bulk call fails alone.
      const errors = (Object.values(response).find(Array.isArray) ?? []).map(
        (each) => each?.error ?? each?.Errors?.[0],
      );
      if (errors.length > 0 && errors.every((error) => error?.info)) throw jujuError(errors[0]);
      return response;
    };
    const readLog = async (query: string) => {
      const authorization = `Basic ${Buffer.from(`user-admin:${stage.token}`).toString("base64")}`;
      const line = await stage.dial(`/model/${stage.model}/log?${query}`, undefined, { authorization });
      await line.ask([], () => false);
    };
    const watch = async () => {
      const started = await send("model", toJson({ type: "Client", version: 6, request: "WatchAll" }));
      for (const request of ["Next", "Stop"])
        await send("model", toJson({ type: "AllWatcher", version: 3, request, id: started["watcher-id"] }));
    };
    return async (left) => {
      if (chance.happens(0.02)) return stage.attempt("WatchAll", watch);
      if (chance.happens(0.02)) {
        const query = spoilText(
          chance,
          "backlog=5&level=info&startTime=2024-01-01&includeEntity=unit-*&maxLines=9",
          4000,
        );
        return stage.attempt(`log?${query}`, () => readLog(query.toWellFormed().replaceAll(/[^!-~]|#/g, "+")));
      }
      const [request, type, version, on, schema] = choose(round, methods, left);
      const params = parametersFor(chance, schema, { "<model>": `model-${stage.model}` });
      const sound = { "request-id": left, type, version, request, params };
      const frame = toJson(chance.happens(0.05) ? spoilValue(chance, sound) : sound);
      await stage.attempt(frame, () => send(on, frame));
    };
  });

const dashboard: Target = (round) =>
  Stage.play(round, async (stage) => {
    const { chance } = round;
    const names = [...dashboardCalls, ...dashboardStreams].map((name) => [name] as const);
    let line: Line | undefined;
    const send = async (frame: string, last: number) => {
      // The frame may have no answer, so one follows it that has.
      const marker = toJson({ id: -last, is: "call", name: "controller", params: {} });
      let refusal: GrigriError | undefined;
      const heard = ({ is, id, error }) => {
        if (is === "error" && id === last) refusal = GrigriError.fromJSON(error);
        return id === -last;
      };
      await line.ask([frame, marker], heard);
      if (refusal) throw refusal;
    };
    return async (left) => {
      if (!line?.isOpen()) {
        const { token } = await stage.drive(stage.call("open-dashboard"));
        line = await stage.dial(dashboardRoutes.socket);
        const greeting = toJson(chance.happens(0.3) ? spoilValue(chance, { token }) : { token });
        return stage.attempt(greeting, async () => {
          if ((await line.ask([greeting], () => true)).is !== "welcome") line.close();
        });
      }
      const [name] = choose(round, names, left);
      const params = parametersFor(chance, callParams[name] ?? streamParams[name], {});
      const request = { id: left, is: name in callParams ? "call" : "stream", name, params };
      const sound = chance.happens(0.25)
        ? { id: left + chance.between(1, 9), is: pick(chance, ["more", "stop"]) }
        : request;
      const frame = toJson(chance.happens(0.05) ? spoilValue(chance, sound) : sound);
      await stage.attempt(frame, () => send(frame, left));
    };
  });

/** The fuzzer is the agent of a host that holds a unit, and so has hooks and tasks to report on. */
const agentMessages: Target = (round) =>
  Stage.play(round, async (stage) => {
    const { chance } = round;
    const host = { destination: "me@host.invalid", base: "debian@12", architecture: "amd64" };
    const { machine, script } = await stage.drive(stage.call("add-host", host));
    await stage.drive(stage.call("deploy", { application: "own", charm: charmSha256, to: [machine] }));
    await stage.drive(stage.call("integrate", { ends: ["db:out", "own:in"] }));
    const { model, attempt, token } = JSON.parse(script);
    const interfaces = [{ name: "eth0", mac: "", address: "10.0.9.9", cidr: "10.0.0.0/16" }];
    const facts = { boot: "1", hostname: "host", base: "debian@12", cores: 1, memory: 512, interfaces };
    const hello = {
      protocol: protocolVersion,
      epoch: 0,
      model,
      machine,
      attempt,
      credential: "c".repeat(32),
      token,
      facts,
    };
    const calls = Object.entries(agentCalls).filter(([name]) => name !== "hello");
    let [line, assignment] = [undefined, undefined];
    const send = async (frame: string) => {
      const { error } = await line.ask([frame], (reply) => "id" in reply);
      if (error) throw GrigriError.fromJSON(error);
    };
    return async (left) => {
      if (!line?.isOpen() || chance.happens(0.05)) {
        const sound = { id: left, call: "hello", params: hello };
        const spoilt = { ...sound, params: { ...hello, facts: spoilValue(chance, facts) } };
        const frame = toJson(line ? pick(chance, [sound, spoilt, spoilt, spoilValue(chance, sound)]) : sound);
        line?.close();
        line = await stage.dial(routes.agent, (message) => (assignment = message.assignment ?? assignment));
        await stage.attempt(frame, () => send(frame).catch((error) => line.close() ?? Promise.reject(error)));
        return;
      }
      if (!assignment?.run && !assignment?.tasks?.length) {
        const [name, params] = pick(chance, [
          ["set-config", { application: "own", set: { value: `${left}` } }],
          ["run", { units: ["own/0"], action: "poke" }],
          ["resolved", { all: true }],
        ]);
        await stage.drive(stage.call(name, params).catch(() => {}));
      }
      const [call, schema] = chance.happens(0.2) ? ["finish", agentCalls.finish] : pick(chance, calls);
      const run = (assignment?.tasks?.[0] ?? assignment?.run)?.id ?? 0;
      const sound = { id: left, call, params: parametersFor(chance, schema, { run, unit: "own/0" }) };
      const frame = toJson(chance.happens(0.05) ? spoilValue(chance, sound) : sound);
      await stage.attempt(frame, () => send(frame));
    };
  });

const toolCalls = [
  ..."open-port 80-90/tcp --endpoints=in,out|close-port 80-90|opened-ports --endpoints|config-get title --format=yaml"
    .concat("|relation-ids in|relation-list -r in:0|relation-get -r 0 a db/0|relation-set -r 0 --file=- a=b")
    .concat("|state-set a=b|state-get a|state-delete a|leader-set a=b|leader-get a|is-leader|goal-state")
    .concat("|status-set --application active Well|status-get --include-data|application-version-set 1.0")
    .concat("|network-get in --ingress-address -r 0|unit-get public-address|juju-log -l INFO Words")
    .concat("|storage-add data=2|storage-list data|storage-get -s data/0 location|resource-get seed")
    .concat("|action-set a.b=c d=1|action-get deep.list|action-log Words|action-fail Words|credential-get")
    .concat("|secret-add --label=one --expire=1h --rotate=daily --owner=unit the-key=v other#base64=AAAA")
    .concat("|secret-add --expire=2031-01-01T00:00:00Z --file=-|secret-set <secret> --description=d the-key=w")
    .concat("|secret-get --label=one the-key --peek|secret-info-get <secret>|secret-grant <secret> -r 0 --unit=db/0")
    .concat("|secret-revoke <secret> --app=db|secret-remove <secret> --revision=1|secret-ids")
    .split("|"),
];

const hookTools: Target = (round) =>
  Stage.play(round, async (stage) => {
    const { chance } = round;
    let secret = "";
    return async () => {
      const [name = "", ...sound] = pick(chance, toolCalls).replace("<secret>", secret).split(" ");
      const words = sound.length > 0 ? sound : ["--format=json"];
      const at = chance.between(0, words.length * 1.3);
      const args = words.map((word, index) => (index === at ? spoilText(chance, word) : word));
      const input = chance.happens(0.7) ? '{"the-key": "v"}' : toJson(spoilValue(chance, { "the-key": "v" }));
      const io = { readStdin: async () => input, readFile: async () => input, writeFile: async () => {} };
      await stage.attempt(toJson([name, ...args, input]), async () => {
        let result: ToolResult | undefined;
        stage.site.script = async (run, host) => {
          if (run.hook.kind === "task") result = await host.tool(name, args, io);
        };
        // The task ends only once the controller has taken, or refused, what the tool wrote.
        const { id } = await stage.call("run", { units: ["web/leader"], action: "poke" });
        stage.forgetWrites();
        const last = await stage.site.watch("watch-operation", { model: "m", id, of: "operation" }, 600_000);
        if (!last || !result) throw new Error("the task never ended");
        const told = `${result.stderr} ${last.operation?.tasks[0]?.message}`;
        if (signOfBug.test(told)) throw new Error(told);
        if (result.code !== 0) throw new GrigriError("usage", result.stderr);
        if (name === "secret-add") secret = result.stdout.trim();
      });
    };
  });

export const handlers: Readonly<Record<string, Target>> = {
  operations,
  "http-routes": httpRoutes,
  "juju-api": jujuApi,
  dashboard,
  "agent-messages": agentMessages,
  "hook-tools": hookTools,
};
