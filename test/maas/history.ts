/** A node's events, and what its installer reported. */
import { apiRoot, type Call, isTrue, Reply, type Routes } from "./http.ts";
import { hostOf, maySee } from "./machines.ts";
import type { Event } from "./site.ts";
import { uri } from "./views.ts";

const levels = ["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"];
const mostEvents = 1000;
const installLog = "/tmp/install.log";

function eventView({ id, node, level, type, description, user, at }: Event) {
  const created = new Date(at).toUTCString().replace(/ (\d{4} \S+) GMT/, ". $1");
  return { id, node: node.systemId, hostname: node.hostname, username: user, level, type, description, created };
}

function events({ site, user, form, query }: Call) {
  const limit = Number(form.get("limit") ?? 100);
  const level = form.get("level") ?? "INFO";
  if (limit > mostEvents)
    throw new Reply(400, `Requested number of events ${limit} is greater than limit: ${mostEvents}`);
  if (!levels.includes(level)) throw new Reply(400, `Unrecognised log level: ${level}`);
  if (form.has("after") && form.has("before"))
    throw new Reply(400, "There is undetermined behaviour when both `after` and `before` are specified.");
  const wanted = (field: string, value: string) => !form.has(field) || form.getAll(field).includes(value);
  const all = site.events
    .filter(({ node }) => maySee(user, node) && wanted("id", node.systemId) && wanted("hostname", node.hostname))
    .filter(({ node }) => wanted("agent_name", node.agentName) && wanted("zone", node.zone))
    .filter((event) => levels.indexOf(event.level) >= levels.indexOf(level))
    .filter(({ id }) => id > Number(form.get("after") ?? 0) && id < Number(form.get("before") ?? Infinity));
  const page = (form.has("after") ? all.slice(0, limit) : all.slice(-limit)).toReversed();
  const link = (side: string, event: Event | undefined) => {
    const kept = new URLSearchParams([...query].filter(([key]) => key !== "after" && key !== "before"));
    return event ? `${apiRoot}events/?${kept}&${side}=${event.id}` : null;
  };
  return {
    ...{ count: page.length, events: page.map(eventView) },
    ...{ next_uri: link("after", page[0]), prev_uri: link("before", page.at(-1)) },
  };
}

function installation(call: Call) {
  const node = hostOf(call, call.site.nodes, "Node");
  const { deployment } = node;
  const [, asked = ""] = call.ids;
  if (!deployment || !["current-installation", `${deployment.id}`].includes(asked)) {
    const choices =
      "current-commissioning, current-testing, current-installation, or the id number of a specific result";
    throw new Reply(400, `Unknown id "${asked}" must be ${choices}.`);
  }
  return { node, ...deployment };
}

function results(call: Call) {
  const { node, id, log } = installation(call);
  const failed = log.includes("Installation failed");
  const [status, status_name, exit_status] =
    log === "" ? [0, "Pending", null] : failed ? [3, "Failed", 3] : [2, "Passed", 0];
  const output = isTrue(call.form, "include_output") ? Buffer.from(log).toString("base64") : undefined;
  return {
    ...{ id, system_id: node.systemId, type: 1, type_name: "Installation", status, status_name },
    results: [{ id, name: installLog, status, status_name, exit_status, output }],
    ...uri(`nodes/${node.systemId}/results/${id}`),
  };
}

export const historyRoutes: Routes = {
  "events/": { "GET query": events },
  "nodes/*/results/*/": {
    GET: results,
    "GET download": (call) => {
      const { log } = installation(call);
      return new Reply(
        200,
        (call.form.get("filters") ?? installLog).includes(installLog) ? log : "",
        "application/binary",
      );
    },
  },
};
