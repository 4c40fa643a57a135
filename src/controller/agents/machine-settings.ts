import type { Strings } from "../../base/records.ts";
import { ownProxies, proxiesOf, setting } from "../../model/model-config.ts";
import type { Model } from "../../model/world.ts";
import { type MachineSettings, proxyEnvironment } from "../../protocol/machine-settings.ts";

export function machineSettings({ row, cloud, machines }: Model, machine: string): MachineSettings {
  const { config } = row;
  const [apt, general] = [proxiesOf(config, "apt-"), ownProxies(config)];
  // A user's own host is not an image that has been sitting on a shelf.
  const isUsers =
    machines.get(machine)?.placement?.startsWith("ssh:") ||
    (cloud.facts.machines === "given" && !machine.includes("/"));
  const wanted = (key: "enable-os-refresh-update" | "enable-os-upgrade"): boolean | null =>
    key in config ? setting(row, key) : isUsers || cloud.type === "local" ? false : null;
  return {
    authorizedKeys: setting(row, "authorized-keys").split("\n").filter(Boolean),
    proxies: proxiesOf(config, ""),
    apt: {
      http: apt.http || general.http,
      https: apt.https || general.https,
      ftp: apt.ftp || general.ftp,
      none: apt.none || general.none,
      mirror: setting(row, "apt-mirror"),
    },
    snap: {
      http: setting(row, "snap-http-proxy"),
      https: setting(row, "snap-https-proxy"),
      store: setting(row, "snap-store-proxy"),
      storeUrl: setting(row, "snap-store-proxy-url"),
      assertions: setting(row, "snap-store-assertions"),
    },
    refresh: wanted("enable-os-refresh-update"),
    upgrade: wanted("enable-os-upgrade"),
  };
}

export function hookVariables({ row }: Model): Strings {
  return {
    ...proxyEnvironment(proxiesOf(row.config, "")),
    JUJU_CHARM_HTTP_PROXY: setting(row, "juju-http-proxy"),
    JUJU_CHARM_HTTPS_PROXY: setting(row, "juju-https-proxy"),
    JUJU_CHARM_FTP_PROXY: setting(row, "juju-ftp-proxy"),
    JUJU_CHARM_NO_PROXY: setting(row, "juju-no-proxy"),
  };
}
