import { expect, test } from "vitest";
import { charm, charmSha256 } from "./charm.ts";
import { tell } from "./story.ts";

const sha256 = "d".repeat(64);
const origin = { name: "sim", id: "1", channel: "2/edge", revision: 7, architecture: "amd64", base: "ubuntu@22.04" };
const seed = { name: "seed", type: "file", filename: "seed.sql", description: "" };

test("a store charm goes on the base that it was released for, and a dry run changes nothing", () =>
  tell(
    async ({ site, ask, deploy }) => {
      const bases = ["ubuntu@20.04", "ubuntu@22.04"].map((base) => ({ base, architectures: ["amd64"] }));
      site.charms.set(sha256, { ...charm, bases, resources: [seed] });
      const resources = { seed: { sha256, size: 1, revision: 3 } };
      expect((await deploy("a", { charm: sha256, origin, resources, dryRun: true })).changes).toEqual([
        'Will deploy "a" from Charmhub charm "sim", revision 7 in channel 2/edge, on ubuntu@22.04',
        'Resource "seed" of "a" will be revision 3',
        "Will add unit a/0 on machine 0",
      ]);
      expect((await ask("show-model")).applications).toEqual([]);
      const { changes, warnings } = await deploy("a", { charm: sha256, origin });
      expect(changes.at(-1)).toBe("Added unit a/0 on machine 0");
      expect(warnings).toEqual([expect.stringContaining("grigri attach-resource a seed=FILE")]);

      expect(await ask("deploy-target", { to: ["0"] })).toMatchObject({ base: "ubuntu@22.04", architecture: "amd64" });
      expect(await ask("deploy-target", { constraints: "arch=arm64" })).toMatchObject({ architecture: "arm64" });
      await expect(deploy("b", { charm: sha256, constraints: "arch=arm64" })).rejects.toThrow("is built for amd64");
    },
    {},
    { bases: null },
  ));

test("a subordinate gets no units, and takes no placement", () =>
  tell(async ({ site, ask, deploy }) => {
    site.charms.set(sha256, { ...charm, subordinate: true });
    for (const params of [{ units: 2 }, { to: ["lxd"] }, { constraints: "mem=1G" }, { attachStorage: ["data/0"] }])
      await expect(deploy("s", { charm: sha256, ...params })).rejects.toThrow("with subordinate application");
    await deploy("s", { charm: sha256 });
    expect(await ask("show-model")).toMatchObject({ applications: [{ name: "s", units: 0 }], machines: [] });
  }));

test("a charm that assumes too much needs force", () =>
  tell(async ({ site, deploy }) => {
    site.charms.set(charmSha256, { ...charm, unmetAssumptions: ["juju >= 4"] });
    await expect(deploy("a")).rejects.toMatchObject({ problems: [{ message: expect.stringContaining("juju >= 4") }] });
    expect((await deploy("a", { force: true })).changes[0]).toContain('Deployed "a"');
  }));
