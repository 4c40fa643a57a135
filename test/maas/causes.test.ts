/**
 * What a user is told for each of the fifteen common causes of a failed bootstrap on MAAS. Every bootstrap here also
 * checks that no node stays allocated, and that no key or user data is in its output or its files.
 */
import { describe, test, vi } from "vitest";
import { answeringSubnet, debugLines, Scene, useScenes } from "./failure.ts";
import { Reply } from "./simulator.ts";

useScenes();
// They mostly wait for the client's polls.
vi.setConfig({ maxConcurrency: 8 });

const impatient = { "bootstrap-timeout": "1" };
const keyAdvice = /sudo maas apikey --username USER/;
const rackAdvice = /restart the rack controller.*region URL/;
const noDriver = /no connected rack has a driver for this node's power type/;
const withKey = (change) => (maas) => ({ key: change(maas.key().split(":")).join(":") });
const writes = (maas) => maas.requests.filter(({ method }) => method !== "GET");

describe.concurrent("pre-flight refuses, and changes nothing", () => {
  test.for([
    {
      name: "1: nothing listens at the endpoint",
      // A closed port could go to another test. This one is held, but on another address.
      given: (maas) => ({ endpoint: maas.url.replace("127.0.0.1", "127.0.0.2") }),
      says: /nothing listens at http:\/\/127\.0\.0\.2:\d+/,
      advises: /:5240\/MAAS/,
    },
    {
      name: "1: the endpoint is some other page",
      given: (maas) => ({ endpoint: maas.url.replace("MAAS", "metal") }),
      says: /\/metal\/.* is not MAAS's API/,
      advises: /:5240\/MAAS.*update-cloud/,
    },
    {
      name: "1: MAAS has moved to TLS",
      given: (maas) => void Object.assign(maas, { redirectTo: maas.url.replace(/^http(.*)\/MAAS/, "https$1") }),
      says: /redirects to https:\/\/127\.0\.0\.1:\d+\/MAAS/,
      advises: /update-cloud.*CA certificate/,
    },
    { name: "2: a cut key", given: withKey((parts) => parts.slice(1)), says: /three parts.*has 2/, advises: keyAdvice },
    {
      name: "2: a wrong consumer key",
      given: withKey((parts) => parts.with(0, "wrong")),
      says: /first part, the consumer key/,
      advises: keyAdvice,
    },
    {
      name: "2: a secret that is cut short, which MAAS answers with the right one",
      given: withKey((parts) => parts.with(2, parts[2].slice(0, 20))),
      says: /third part, the secret/,
      advises: keyAdvice,
    },
    { name: "2: a revoked key", fault: "keys-revoked", says: /token, is unknown or was revoked/, advises: keyAdvice },
    {
      name: "3: the client's clock",
      fault: "client-clock-behind",
      says: /\d{3} seconds behind/,
      advises: /fix NTP on/,
    },
    {
      name: "4: no node is Ready",
      fault: "nothing-ready",
      says: /no machine in MAAS is Ready\s+.*4 Broken/,
      advises: /commission or release a machine/,
    },
    {
      name: "4: each constraint has a node, but no node meets both",
      nodes: [
        { cores: 16, memory: 4096 },
        { cores: 2, memory: 65_536 },
      ],
      constraints: "cores=8 mem=32G",
      says: /mem=32768M removed the last candidate\s+.*1 with cores=8.*nearest is node0, with mem=4096M/,
      advises: /change mem=32768M/,
    },
    {
      name: "5: an unknown tag",
      nodes: [{ tags: ["gpu", "ssd"] }],
      constraints: "tags=sdd",
      says: /no tag "sdd"/,
      advises: /ssd/,
    },
    {
      name: "5: an unknown zone",
      nodes: [{ zone: "east" }],
      constraints: "zones=x",
      says: /no zone "x"/,
      advises: /default, east/,
    },
    {
      name: "5: an unknown pool",
      nodes: [{ pool: "spare" }],
      given: () => ({ placement: "pool=x" }),
      says: /no .*pool "x"/,
      advises: /default, spare/,
    },
    { name: "5: an unknown space", constraints: "spaces=x", says: /no space "x"/, advises: /internal, public/ },
    {
      name: "6: no image",
      fault: "no-image",
      says: /no image of ubuntu@24\.04 for amd64/,
      advises: /import it.*ubuntu@18\.04/,
    },
    {
      name: "6: an image that is still syncing",
      fault: "image-syncing",
      says: /not complete.*under way/,
      advises: /wait for the import/,
    },
    { name: "7: the rack is down", fault: "rack-down", says: /rack rack1 is not connected/, advises: rackAdvice },
    {
      name: "7: the rack is down, and the key may not list racks",
      fault: "rack-down",
      given: (maas) => ({ key: maas.key("user1") }),
      says: /no connected rack can reach/,
      advises: rackAdvice,
    },
    { name: "7: no rack has the power driver", fault: "intel-rsd", says: noDriver, advises: rackAdvice },
    {
      name: "8: the BMC refuses MAAS's password",
      fault: "bmc-login",
      says: /BMC of node0.*Could not authenticate/s,
      advises: /fix the machine's power settings/,
    },
    {
      name: "11: no interface is configured",
      fault: "nic-unconfigured",
      says: /no interface of node0 is on a subnet/,
      advises: /give its network interface a subnet/,
    },
    {
      name: "11: the subnet is full",
      fault: "subnet-full",
      says: /127\.20\.0\.0\/24 has no free address/,
      advises: /shrink its reserved ranges/,
    },
    {
      name: "12: nothing is mounted at /",
      fault: "no-root-mounted",
      says: /no disk of node0 is mounted at \//,
      advises: /Storage page.*another machine/,
    },
  ])("$name", async ({ nodes, fault, given, constraints, says, advises }, context) => {
    const { expect } = context;
    const scene = await Scene.open(context, { nodes });
    if (fault) scene.maas.fault(fault);
    const { error } = await scene.bootstrap({ constraints, ...(await given?.(scene.maas)) });
    expect(error).toMatch(says);
    expect(error).toMatch(advises);
    expect(writes(scene.maas)).toEqual([]);
  });

  test("all failures are reported together", async (context) => {
    const scene = await Scene.open(context);
    scene.maas.fault("no-image", "rack-down", "subnet-full");
    const { code, error } = await scene.bootstrap();
    context.expect(code).toBe("preflight-failed");
    for (const check of ["image", "racks", "network"]) context.expect(error).toContain(`\n  ${check}: `);
  });
});

describe.concurrent("a node that stalls is diagnosed before MAAS gives up on it, and again after", () => {
  const callHome = { says: /booted over PXE, but never reported back/, last: "Performing PXE boot" };
  const noPxe = { says: /never asked MAAS for a PXE boot/, last: "Powering on" };
  test.for([
    { name: "3: the node's clock", fault: "node-clock-behind", ...callHome, advises: /the node's clock/ },
    {
      name: "8: its power is manual",
      fault: "manual-power",
      foresees: /node0 has the power type manual/,
      ...{ says: /MAAS waits for a person/, advises: /switch node0 on by hand/, last: "Deploying" },
    },
    {
      name: "9: DHCP is off",
      fault: "dhcp-off",
      foresees: /DHCP is off on VLAN 0/,
      ...noPxe,
      advises: /enable DHCP on VLAN 0/,
    },
    {
      name: "9: a rival DHCP server",
      fault: "rival-dhcp",
      foresees: /another DHCP server, at 192\.0\.2\.254/,
      ...noPxe,
      advises: /192\.0\.2\.254/,
    },
    { name: "9: its boot order", fault: "no-pxe", ...noPxe, advises: /boot order/ },
    {
      name: "10: it cannot reach MAAS",
      fault: "cannot-call-home",
      ...callHome,
      advises: /MAAS's own URL.*dpkg-reconfigure.*5240 and 5248/,
    },
    {
      name: "13: the installed system never boots",
      fault: "never-boots",
      ...{ says: /installed, but the new system never booted/, advises: /console.*boot disk.*UEFI/, last: "Rebooting" },
    },
  ])("$name", async ({ fault, foresees, says, advises, last }, context) => {
    const { expect } = context;
    const scene = await Scene.open(context);
    scene.maas.fault(fault);
    scene.hurry();
    const { error, warnings, progress, evidence } = await scene.bootstrap({ placement: "node0" });
    if (foresees) expect(progress.split("Starting controller")[0]).toMatch(foresees);
    expect(progress).toContain(`node0: ${last}`);
    for (const text of [warnings.slice(warnings.indexOf("stalled")), error]) {
      expect(text).toMatch(says);
      expect(text.slice(text.indexOf("hint: "))).toMatch(advises);
    }
    expect(evidence).toMatch(new RegExp(`INFO ${last}.*ERROR Marking node failed`, "s"));
  });
});

describe.concurrent("a fault that pre-flight cannot see", () => {
  test.for([
    {
      name: "2: the key is revoked",
      fault: "keys-revoked",
      says: /token, is unknown or was revoked/,
      advises: keyAdvice,
    },
    { name: "6: the image goes", fault: "no-image", says: /not a valid distro_series/, advises: /import it/ },
    { name: "7: the rack disconnects", fault: "rack-down", says: /no connected rack can reach/, advises: rackAdvice },
    {
      name: "7: the same, on MAAS 3.7",
      version: "3.7.3",
      fault: "rack-down",
      says: /no connected rack/,
      advises: rackAdvice,
    },
    {
      name: "7: deploy answers 500 'intel-rsd'",
      fault: "intel-rsd",
      says: noDriver,
      advises: /power type.*restart the rack.*region URL/,
    },
    {
      name: "8: the BMC stops answering",
      fault: "bmc-unreachable",
      says: /could not switch it on.*Could not contact/,
      advises: /power settings/,
    },
    {
      name: "11: the subnet fills",
      fault: "subnet-full",
      says: /No more IPs available/,
      advises: /shrink its reserved ranges/,
    },
  ])("$name", async ({ version, fault, says, advises }, context) => {
    const scene = await Scene.open(context, { version });
    scene.maas.intercept("allocate", () => scene.maas.fault(fault));
    const { error } = await scene.bootstrap({ placement: "node0" });
    context.expect(error).toMatch(says);
    context.expect(error.slice(error.lastIndexOf("hint: "))).toMatch(advises);
  });

  test("12: the installer fails, and its log outlives the release", async (context) => {
    const { expect } = context;
    const scene = await Scene.open(context);
    scene.maas.fault("installer-fails");
    const { error, warnings, evidence } = await scene.bootstrap();
    expect(error).toMatch(/the installer failed.*configuring disk: sda.*Input\/output error/s);
    expect(error).toMatch(/hint: .*disks.*RAID.*another machine/);
    expect(scene.reimaged()).toEqual(["node0", "node1"]);
    expect(warnings).toContain(`${scene.folder}/evidence/`);
    expect(evidence.match(/: installation log\n[^=]*Input\/output error/g)).toHaveLength(2);
  });

  test("14: the node has no way out", async (context) => {
    const scene = await Scene.open(context);
    scene.maas.fault("no-gateway");
    const { progress, error } = await scene.bootstrap({ config: impatient });
    // Only a warning, since the client sends the controller all that it needs. The lab's nodes have no way out either.
    for (const text of [progress.split("Starting controller")[0], error]) {
      context.expect(text).toMatch(/127\.20\.0\.0\/24 has no gateway.*add a gateway and NAT, or set juju-http-proxy/);
    }
  });

  test("15: the client has no route to the node", async (context) => {
    const scene = await Scene.open(context);
    const { error } = await scene.bootstrap({ config: impatient });
    context.expect(error).toMatch(/path from this host to the controller is broken.*No route to host/s);
    context.expect(error).toMatch(/route to 127\.20\.0\.0\/24.*hint: .*route/s);
  });

  test("15: the node has not run its user data", async (context) => {
    const scene = await Scene.open(context, { subnets: [answeringSubnet] });
    scene.maas.fault("user-data-fails");
    const { error } = await scene.bootstrap({ config: impatient });
    context.expect(error).toMatch(/does not show the host key.*Node post-installation failure.*hint: .*cloud-init/s);
  });

  test("a refusal that echoes the key and the user data is quoted without them", async (context) => {
    const scene = await Scene.open(context);
    scene.maas.intercept("deploy", "echo");
    const { error } = await scene.bootstrap({ placement: "node0" });
    context.expect(error).toMatch(/Failed to render preseed.*'user_data'.*oauth_token/);
    context.expect(debugLines.join("\n")).toMatch(/POST .*op=deploy.*400/);
  });
});

// Where a node is deployed, the bootstrap ends at SSH, since no node boots here.
describe.concurrent("nodes are borrowed", () => {
  const callsTo = (maas, op) => maas.requests.filter((request) => request.op === op);
  const takeOver = (node) => Object.assign(node, { status: "Allocated", owner: "admin", agentName: "terraform" });

  test.for([
    { name: "a lost reply", what: "lose-reply" },
    { name: "a proxy's time-out, after MAAS has acted,", what: "time-out", status: 504 },
  ])("$name to allocate takes no second node", async ({ what, status }, context) => {
    const scene = await Scene.open(context);
    scene.maas.intercept("allocate", what);
    await scene.bootstrap({ config: impatient });
    const acquired = scene.maas.site.events.filter(({ type }) => type === "User acquiring node");
    context.expect(callsTo(scene.maas, "allocate").map(({ status }) => status)).toEqual([status]);
    context.expect(acquired.map(({ node }) => node.hostname)).toEqual(["node0"]);
    context.expect(scene.reimaged()).toEqual(["node0"]);
  });

  test("none that another tool holds under the same key is touched, even one that was ours", async (context) => {
    const { expect } = context;
    const scene = await Scene.open(context);
    const { maas } = scene;
    const [earlier, racing, retaken, last] = maas.site.nodes;
    takeOver(earlier);
    // The other tool wins the race for one node. It gets another from under us, after someone has released it.
    maas.intercept("allocate", () => takeOver(racing));
    retaken.trouble = "no-pxe";
    let retakenAt = Infinity;
    const retake = () => {
      if (retaken.status !== "Deploying") return;
      Object.assign(takeOver(retaken), { annotations: new Map(), steps: [] });
      retakenAt = maas.requests.length;
    };
    maas.intercept("query", retake, Infinity);
    scene.heldAfter = ["node0", "node1", "node2"];
    await scene.bootstrap({ config: impatient });

    const changed = (from) => maas.requests.slice(from).flatMap(({ method, path }) => (method === "GET" ? [] : path));
    expect(changed(0).join()).not.toMatch(new RegExp(`${earlier.systemId}|${racing.systemId}`));
    expect(changed(retakenAt).join()).not.toContain(retaken.systemId);
    expect([earlier, racing, retaken].map(({ agentName }) => agentName)).toEqual(Array(3).fill("terraform"));
    expect(last.status).toBe("Ready");
  });

  test("a wrong network does not reimage the whole rack", async (context) => {
    const scene = await Scene.open(context, { nodes: 12 });
    scene.maas.fault("cannot-call-home");
    scene.hurry();
    context.expect((await scene.bootstrap({ placement: "pool=default" })).error).toMatch(/node1 failed.*reach MAAS/);
    context.expect(scene.reimaged()).toEqual(["node0", "node1"]);
    const released = callsTo(scene.maas, "release").map(({ path }) => path);
    context.expect(released).toEqual(["node0", "node1"].map((name) => `machines/${scene.maas.node(name).systemId}/`));
  });

  test("a release that is refused at first, and then slow, is followed to its end", async (context) => {
    const scene = await Scene.open(context);
    const { maas } = scene;
    maas.fault("installer-fails", "slow-release");
    maas.intercept("release", new Reply(503, "No rack connection.", undefined, { "Retry-After": "0" }));
    let looks = 0;
    const look = () => {
      if (maas.node("node0").status === "Releasing" && ++looks > 5) maas.node("node0").releaseTrouble = undefined;
    };
    maas.intercept("*", look, Infinity);
    const { progress } = await scene.bootstrap({ placement: "node0" });
    context.expect(progress).toContain("left nothing behind");
    context.expect(maas.node("node0").status).toBe("Ready");
  });

  test("a deployed node that MAAS cannot switch off is released all the same", async (context) => {
    const scene = await Scene.open(context, { nodes: [{ powerType: "manual", powerState: "on" }] });
    const { progress } = await scene.bootstrap({ config: impatient });
    context.expect(progress).toMatch(/cannot stop node0.*switch it off by hand\n.*left nothing behind/);
  });

  test("a release that fails is reported with its node", async (context) => {
    const scene = await Scene.open(context);
    scene.maas.fault("installer-fails", "failed-release");
    scene.heldAfter = ["node0"];
    const { progress } = await scene.bootstrap({ placement: "node0" });
    const cleanUp = progress.split("Removing what was made")[1];
    context.expect(cleanUp).not.toContain("left nothing behind");
    context.expect(cleanUp).toMatch(/kill-controller main.*failed to release node0.*release it in MAAS/s);
  });
});
