/** Ways to break a whole site, by the common causes of a failed bootstrap. For one node, set its own fields. */
import type { Node, Site, Trouble } from "./site.ts";

type Fault = (site: Site) => void;

const eachNode =
  (change: Partial<Node>): Fault =>
  (site) => {
    for (const node of site.nodes) Object.assign(node, change);
  };
const trouble = (kind: Trouble): Fault => eachNode({ trouble: kind });
const bootSubnet =
  (change: Partial<Site["subnets"][number]>): Fault =>
  (site) =>
    Object.assign(site.subnets[0] ?? {}, change);

/** A wrong endpoint and an unknown tag, zone, pool or space need no fault: ask for one. */
export const faults = {
  "keys-revoked": (site) => {
    for (const user of site.users) user.token = undefined;
  },
  "client-clock-behind": (site) => {
    site.clockAheadMs = 900_000;
  },
  "node-clock-behind": trouble("clock-behind"),
  "nothing-ready": eachNode({ status: "Broken" }),
  "no-image": (site) => {
    site.images = [{ series: "bionic", architecture: "amd64", complete: true }];
  },
  "image-syncing": (site) => {
    site.importing = true;
    for (const image of site.images) image.complete = false;
  },
  "rack-down": (site) => {
    for (const { services } of site.racks) for (const name of Object.keys(services)) services[name] = "dead";
  },
  "intel-rsd": eachNode({ powerType: "intel-rsd" }),
  "bmc-login": trouble("bmc-login"),
  "bmc-unreachable": trouble("bmc-unreachable"),
  "manual-power": eachNode({ powerType: "manual" }),
  "dhcp-off": bootSubnet({ dhcp: false }),
  "rival-dhcp": bootSubnet({ externalDhcp: "192.0.2.254" }),
  "no-pxe": trouble("no-pxe"),
  "cannot-call-home": trouble("cannot-call-home"),
  "nic-unconfigured": (site) => {
    for (const nic of site.nodes.flatMap(({ nics }) => nics)) nic.links = [];
  },
  "subnet-full": bootSubnet({ size: 0 }),
  "no-root-mounted": eachNode({ rootMounted: false }),
  "installer-fails": trouble("installer-fails"),
  "never-boots": trouble("never-boots"),
  "no-gateway": bootSubnet({ gateway: null }),
  "user-data-fails": trouble("user-data-fails"),
  "slow-release": eachNode({ releaseTrouble: "slow" }),
  "failed-release": eachNode({ releaseTrouble: "fails" }),
} satisfies Record<string, Fault>;
