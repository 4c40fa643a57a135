import { expect, test } from "vitest";
import { charm, charmSha256 } from "./charm.ts";
import { type Story, tell } from "./story.ts";

const onLxd = (script: (story: Story) => Promise<void>) => tell(script, {}, { takesProfiles: true });
const profile = (key: string) => ({ config: { [key]: "1" }, devices: {} });

/** Returns the hash of a charm whose profile sets this key. */
function charmWith({ site }: Story, key: string, more = {}): string {
  const sha256 = String(site.charms.size).padStart(64, "a");
  site.charms.set(sha256, { ...charm, ...more, lxdProfile: { description: "", ...profile(key) } });
  return sha256;
}

function profilesOn({ site }: Story, machine: string) {
  const servers = [site.cloud, ...site.containers.servers.values()];
  const all = servers.flatMap(({ instances }) => [...instances.values()]);
  return all.find(({ mark }) => mark.machine === machine && !mark.role).profiles;
}

/** Fills with each hook of this kind, and the profiles that its machine had meanwhile. */
function spy(story: Story, kind: string, machine: string) {
  const seen = [];
  story.site.script = async ({ hook, unit }) => {
    if (hook.kind === kind) seen.push([unit, profilesOn(story, machine)]);
  };
  return seen;
}

test.each([
  { where: "an LXD cloud", machine: "0", to: undefined, traits: { takesProfiles: true } },
  { where: "a container", machine: "0/lxd/0", to: ["lxd"], traits: {} },
])("on $where, a profile is there before install, and goes with its last unit", ({ machine, to, traits }) =>
  tell(
    async (story) => {
      const installs = spy(story, "install", machine);
      const [web, db] = [profile("user.web"), profile("user.db")];
      await story.deploy("web", { charm: charmWith(story, "user.web"), to });
      await story.deploy("db", { charm: charmWith(story, "user.db"), units: 2, to: [machine, machine] });
      expect(installs).toEqual([
        ["web/0", { web }],
        ["db/0", { web, db }],
        ["db/1", { web, db }],
      ]);
      await story.run("remove-unit", { units: ["db/0"] });
      expect(profilesOn(story, machine)).toEqual({ web, db });
      await story.run("remove-unit", { units: ["db/1"] });
      expect(profilesOn(story, machine)).toEqual({ web });
    },
    {},
    traits,
  ),
);

test("a subordinate's profile comes and goes with its relation", () =>
  onLxd(async (story) => {
    const installs = spy(story, "install", "0");
    const endpoints = [{ ...charm.endpoints[1], name: "host", scope: "container" }];
    await story.deploy("web");
    await story.deploy("log", { charm: charmWith(story, "user.log", { subordinate: true, endpoints }), units: 0 });
    await story.run("integrate", { ends: ["web:out", "log:host"] });
    expect(installs.at(-1)).toEqual(["log/0", { log: profile("user.log") }]);
    await story.run("remove-relation", { relation: ["web:out", "log:host"] });
    expect(profilesOn(story, "0")).toEqual({});
  }));

test("a refresh changes the profile, or takes it off, before upgrade-charm", () =>
  onLxd(async (story) => {
    const upgrades = spy(story, "upgrade-charm", "0");
    await story.deploy("web", { charm: charmWith(story, "user.old") });
    await story.ask("refresh", { application: "web", charm: charmWith(story, "nonsense") });
    await story.site.scheduler.sleep(60_000);
    await story.run("refresh", { application: "web", charm: charmWith(story, "user.new") });
    await story.run("refresh", { application: "web", charm: charmSha256 });
    expect(upgrades).toEqual([
      ["web/0", { web: profile("user.new") }],
      ["web/0", {}],
    ]);
  }));

test("another cloud ignores a profile", () =>
  tell(async (story) => {
    await story.deploy("web", { charm: charmWith(story, "nonsense") });
    expect(profilesOn(story, "0")).toEqual({});
  }));

test.each(["refuse", "hang", "lose the reply", "land late"] as const)("a call may %s", (is) =>
  onLxd(async (story) => {
    await story.run("add-machine");
    const installs = spy(story, "install", "0");
    story.site.cloud.nextMishap = { call: "set profiles", is };
    await story.deploy("web", { charm: charmWith(story, "user.web"), to: ["0"] });
    expect(installs).toEqual([["web/0", { web: profile("user.web") }]]);
  }),
);

test("a profile whose unit goes while its call is unanswered is taken off after a crash", () =>
  onLxd(async (story) => {
    const { site, ask, run } = story;
    await run("add-machine");
    site.cloud.nextMishap = { call: "set profiles", is: "land late" };
    await ask("deploy", { application: "web", charm: charmWith(story, "user.web"), to: ["0"] });
    await ask("remove-application", { applications: ["web"] });
    site.running.process.crash();
    while (!profilesOn(story, "0").web) await site.scheduler.sleep(10);
    await site.scheduler.sleep(60_000);
    expect(profilesOn(story, "0")).toEqual({});
  }));

test("a profile that LXD refuses is explained, holds up only its own unit, and can be taken back", () =>
  onLxd(async (story) => {
    const { site, ask, run } = story;
    await run("add-machine");
    const installs = spy(story, "install", "0");
    await ask("deploy", { application: "bad", charm: charmWith(story, "nonsense"), to: ["0"] });
    await ask("deploy", { application: "plain", charm: charmSha256, to: ["0"] });
    await site.scheduler.sleep(60_000);
    expect(installs).toEqual([["plain/0", {}]]);
    expect(JSON.stringify(await ask("why", { entity: "bad/0" }))).toMatch(
      /install hook is due, but machine 0 has yet to take.*Unknown configuration key: nonsense.*lxd-profile.yaml/,
    );
    await run("remove-application", { applications: ["bad"] });
  }));
