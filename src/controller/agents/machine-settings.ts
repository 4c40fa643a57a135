import type { Strings } from "../../base/records.ts";
import { setting } from "../../model/model-config.ts";
import type { Model } from "../../model/world.ts";
import type { MachineSettings } from "../../protocol/machine-settings.ts";

export function machineSettings(_model: Model, _machine: string): MachineSettings {
  return { authorizedKeys: [] };
}

export function hookVariables({ row }: Model): Strings {
  return {
    JUJU_CHARM_HTTP_PROXY: setting(row, "juju-http-proxy"),
    JUJU_CHARM_HTTPS_PROXY: setting(row, "juju-https-proxy"),
    JUJU_CHARM_FTP_PROXY: setting(row, "juju-ftp-proxy"),
    JUJU_CHARM_NO_PROXY: setting(row, "juju-no-proxy"),
  };
}
