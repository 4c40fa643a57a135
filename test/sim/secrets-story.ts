/** A story whose charm does nothing, until a test has one of its hooks call the real tools. */
import { charmSha256 } from "./charm.ts";
import { tell } from "./story.ts";

const noFiles = { readStdin: async () => "", readFile: async () => "", writeFile: async () => {} };

/** Deploys two units of `db` and one of `web`, and relates them. */
export function tellSecrets(script) {
  const config = { "automatically-retry-hooks": "false", "update-status-hook-interval": "60m" };
  return tell(async (story) => {
    const { site, ask, run } = story;
    const jobs = new Map();
    const heard = [];
    let value = 0;
    site.script = async ({ unit, hook, relations }, host) => {
      if ("secret" in hook) heard.push([unit, hook.kind, hook.label, hook.revision].filter(Boolean).join(" "));
      /** Gives the tool's output, parsed, or its exit code and error. */
      const sh = async (line) => {
        const [name, ...args] = line.split(" ");
        const { code, stdout, stderr } = await host.tool(name, [...args, "--format=json"], noFiles);
        return code === 0 ? JSON.parse(stdout || "null") : `${code} ${stderr.trim()}`;
      };
      const job = jobs.get(`${unit} ${hook.kind}`);
      jobs.delete(`${unit} ${hook.kind}`);
      await job?.(sh, relations.find(({ peer }) => !peer)?.id);
    };
    /** Does the job in the unit's next hook of that kind. */
    const on = (unit, kind, job) => jobs.set(`${unit} ${kind}`, job);
    const settle = async () => (await site.watch("wait", { model: "m" }, 600_000)).state;
    /** Does the job in a hook of its own, and gives its result once the model is at rest. */
    const within = async (unit, job) => {
      const { promise, resolve } = deferred();
      on(unit, "config-changed", (...given) => {
        resolve(job(...given));
        return promise;
      });
      await ask("set-config", { application: unit.split("/")[0], set: { value: String(++value) } });
      await settle();
      return promise;
    };
    await ask("deploy", { application: "db", charm: charmSha256, units: 2 });
    await ask("deploy", { application: "web", charm: charmSha256 });
    await run("integrate", { ends: ["db:out", "web:in"] });
    const model = () => site.running.controller.engine.state.world.models().find(({ row }) => row.name === "m");
    const { leader } = model().applications.need("db");
    await script({
      ...story,
      model,
      leader,
      follower: leader === "db/0" ? "db/1" : "db/0",
      on,
      settle,
      within,
      tool: (unit, line) => within(unit, (sh) => sh(line)),
      /** The secret hooks since the last call. */
      hooks: () => heard.splice(0),
    });
  }, config);
}

function deferred() {
  let resolve = null;
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}
