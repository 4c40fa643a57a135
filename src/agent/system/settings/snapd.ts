/** The snap settings, through snapd's socket: `snap set` would show a proxy's password in the process list. */

import { once } from "node:events";
import { existsSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { describeError } from "../../../base/errors.ts";
import { same } from "../../../base/records.ts";
import { hideUrlPasswords } from "../../../base/scrub.ts";
import type { MachineSettings } from "../../../protocol/machine-settings.ts";
import type { SettingsRecord } from "./record.ts";

const longestMs = 60_000;

interface Reply {
  readonly type: string;
  readonly change?: string;
  readonly result: { readonly message?: string; readonly ready?: boolean; readonly err?: string } | null;
}

export async function configureSnapd(
  root: string,
  wanted: MachineSettings["snap"],
  record: SettingsRecord,
): Promise<void> {
  const { snap, snapKeys = [] } = record.done;
  const isWanted = Object.values(wanted).some(Boolean);
  if (same(snap, wanted) || (!isWanted && snapKeys.length === 0)) return;
  const socketPath = join(root, "run/snapd.socket");
  if (!existsSync(socketPath)) {
    if (isWanted) throw new Error("the machine has no snapd");
    return;
  }
  const signal = AbortSignal.timeout(longestMs);
  const ask = async (method: string, path: string, body?: string): Promise<Reply> => {
    const call = request({ socketPath, method, path, signal, agent: false }).on("error", () => undefined);
    const [response] = (await once(call.end(body), "response", { signal })) as [IncomingMessage];
    const reply = (await json(response)) as Reply;
    const fault = reply.type === "error" ? reply.result?.message : reply.result?.err;
    if (fault) throw new Error(`snapd: ${hideUrlPasswords(fault).replaceAll(/\s+/g, " ")}`);
    return reply;
  };

  const assertions = wanted.assertions || (wanted.storeUrl && (await fetchAssertions(wanted.storeUrl)));
  const store = wanted.store || (/^store: (\S+)$/m.exec(assertions)?.[1] ?? "");
  const values = Object.entries({ "proxy.http": wanted.http, "proxy.https": wanted.https, "proxy.store": store });
  // A key that we never set is the machine's own. Null unsets one.
  const changes = values.filter(([key, value]) => value || snapKeys.includes(key));
  record.save({ snap: undefined, snapKeys: changes.map(([key]) => key) });
  // snapd refuses a store that it has no assertion for.
  if (assertions) await ask("POST", "/v2/assertions", assertions);
  const body = JSON.stringify(Object.fromEntries(changes.map(([key, value]) => [key, value || null])));
  const { change } = await ask("PUT", "/v2/snaps/system/conf", body);
  while (change && !(await ask("GET", `/v2/changes/${change}`)).result?.ready) await pause(100);
  record.save({ snap: wanted, snapKeys: values.flatMap(([key, value]) => (value ? key : [])) });
}

async function fetchAssertions(storeUrl: string): Promise<string> {
  const { getText } = await import("../../../host/http-get.ts");
  return getText(`${storeUrl.replace(/\/+$/, "")}/v2/auth/store/assertions`).catch((error) => {
    throw new Error(`no assertions from snap-store-proxy-url: ${describeError(error)}`);
  });
}
