/** What happens to a node by itself, once it has been told to deploy or to release. */
import { type Level, linksOf, type Node, type Site, type Status } from "./site.ts";

export const bmcErrors = {
  "bmc-login": "Could not authenticate to node's BMC: Incorrect password.  Check BMC configuration and try again.",
  "bmc-unreachable": "Could not contact node's BMC: Connection timed out while performing power action.",
};

/** The installer prints its configuration when it fails, and with it the node's own key to MAAS. */
export const nodeTokenSecret = "Nd7tokenSecretOfTheNodeItself0042";
const goodLog = "curtin: Installation started. (22.1)\ncurtin: Installation finished.\n";
const badLog = `curtin: Installation started. (22.1)
reporting: {'maas': {'type': 'webhook', 'token_secret': '${nodeTokenSecret}'}}
An error occured handling 'sda': OSError - [Errno 5] Input/output error: '/dev/sda'
curtin: Installation failed with exception: Unexpected error while running command.
Command: ['curtin', 'block-meta', 'custom']
Exit code: 3
`;

export function bmcError({ trouble }: Node): string | undefined {
  return trouble === "bmc-login" || trouble === "bmc-unreachable" ? bmcErrors[trouble] : undefined;
}

export function moveTo(site: Site, node: Node, status: Status): void {
  const to = status === "Allocated" ? ` (to ${node.owner})` : "";
  site.record(node, "DEBUG", "Node changed status", `From '${node.status}' to '${status}'${to}`);
  node.status = status;
}

function fail(site: Site, node: Node, status: Status, why: string): void {
  node.steps = [];
  node.error = why;
  site.record(node, "ERROR", "Marking node failed", why);
  moveTo(site, node, status);
}

export function timeOut(site: Site, node: Node): void {
  const old = `Node operation 'Deploying' timed out after ${site.config.node_timeout} minutes.`;
  fail(site, node, "Failed deployment", site.since(3, 7) ? "time-out during deployment" : old);
}

/** Takes every step that is due. Called before anything is read, so the simulator needs no timer. */
export function advance(site: Site): void {
  for (const node of site.nodes) {
    while (node.steps.length > 0 && performance.now() - node.lastHeard >= site.stepMs) {
      const steps = node.steps;
      if (steps[0]?.() === false) break;
      steps.shift();
      node.lastHeard += site.stepMs;
    }
    if (node.status === "Deploying" && performance.now() - node.lastHeard >= site.silenceMs) timeOut(site, node);
  }
}

function schedule(node: Node, steps: Node["steps"]): void {
  node.steps = steps;
  node.lastHeard = performance.now();
}

export function startDeployment(site: Site, node: Node, series: string, userData: string): void {
  const deployment = { id: site.nextId("result"), series, userData, log: "", booted: false };
  const event =
    (type: string, description = "", level: Level = "INFO") =>
    () =>
      site.record(node, level, type, description);
  const vlan = node.nics[0]?.vlan;
  const served = () => site.racks.some(({ services }) => services.dhcpd === "running" && services.tftp === "running");

  const powerOn = () => {
    if (node.powerType === "manual") return node.powerState === "on";
    const noDriver = site.powerTypes.includes(node.powerType) ? undefined : `Unknown power_type '${node.powerType}'`;
    const error = bmcError(node) ?? noDriver;
    if (error && site.since(3, 7)) return fail(site, node, "Failed deployment", "Activity task failed");
    site.record(node, "INFO", "Powering on");
    node.powerState = error ? "error" : "on";
    if (!error) return true;
    site.record(node, "ERROR", "Failed to power on node", `Power on for the node failed: ${error}`);
    return fail(site, node, "Failed deployment", `Power on for the node failed: ${error}`);
  };
  const partition = () => {
    deployment.log = node.trouble === "installer-fails" ? badLog : goodLog;
    if (node.trouble !== "installer-fails") return;
    site.record(node, "ERROR", "Node installation failure", "'curtin' failed: configuring disk: sda");
    fail(site, node, "Failed deployment", "Installation failed (refer to the installation log for more information).");
  };
  const boot = () => {
    if (node.trouble === "never-boots") return false;
    deployment.booted = true;
    moveTo(site, node, "Deployed");
    site.record(node, "INFO", "Deployed");
    if (node.trouble !== "user-data-fails") return true;
    return site.record(node, "ERROR", "Node post-installation failure", "'cloudinit' running config-bootcmd");
  };

  node.deployment = deployment;
  node.deployments++;
  moveTo(site, node, "Deploying");
  site.record(node, "INFO", "Deploying");
  schedule(node, [
    powerOn,
    () => node.trouble !== "no-pxe" && vlan?.dhcp === true && !vlan.externalDhcp && served(),
    event("TFTP Request", "bootx64.efi", "DEBUG"),
    event("Performing PXE boot"),
    // From here on the node talks to MAAS's metadata service, which it must find, and which checks its clock.
    () => node.trouble !== "cannot-call-home" && node.trouble !== "clock-behind",
    event("Loading ephemeral"),
    event("Configuring storage"),
    partition,
    ...["Installing OS", "Configuring OS", "Rebooting"].map((type) => event(type)),
    boot,
  ]);
}

function finishRelease(site: Site, node: Node): void {
  for (const { parent, links } of node.nics) if (parent) parent.links = links;
  node.nics = node.nics.filter(({ parent }) => !parent);
  for (const link of linksOf(node)) if (link.mode === "auto") link.address = undefined;
  node.owner = null;
  node.annotations.clear();
  moveTo(site, node, "Ready");
  site.record(node, "INFO", "Released");
}

/** The agent's name goes at once, and the owner only at the end. */
export function startRelease(site: Site, node: Node, erase: boolean): void {
  const begin = () => {
    node.agentName = "";
    node.deployment = undefined;
    site.devices = site.devices.filter(({ parent }) => parent !== node.systemId);
    moveTo(site, node, "Releasing");
    site.record(node, "INFO", "Releasing");
  };
  const powerOff = () => {
    if (node.releaseTrouble === "slow") return false;
    if (node.releaseTrouble === "fails") {
      return fail(site, node, "Releasing failed", `Power off for the node failed: ${bmcErrors["bmc-unreachable"]}`);
    }
    if (node.powerState === "on") node.powerState = "off";
    return finishRelease(site, node);
  };
  if (erase) {
    node.deployment = undefined;
    moveTo(site, node, "Disk erasing");
    schedule(node, [() => node.releaseTrouble !== "slow", begin, powerOff]);
    return;
  }
  begin();
  const atOnce = !node.releaseTrouble && (node.powerState === "off" || node.powerType === "manual");
  schedule(node, atOnce ? [] : [powerOff]);
  if (atOnce) powerOff();
}
