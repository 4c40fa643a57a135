import { own, type Strings } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import type { Cloud } from "./cloud.ts";
import { openLocalCloud } from "./local/index.ts";

export interface CloudDefinition {
  readonly name: string;
  readonly type: string;
  readonly settings: Strings;
  readonly credential: Strings | null;
}

const cloudTypes: Readonly<Record<string, (cloud: CloudDefinition) => Cloud>> = {
  local: ({ settings }) => openLocalCloud(settings),
};

/** Does no I/O: a cloud that cannot be reached says so at its first call. */
export function openCloud(cloud: CloudDefinition): Cloud {
  const open = own(cloudTypes, cloud.type);
  if (!open) throw notFound("cloud type", cloud.type, Object.keys(cloudTypes));
  return open(cloud);
}
