/** The pre-flight. It only reads: even a dry run of `allocate` can make a virtual machine. */
import { type Check, cannotTell } from "../../base/checks.ts";
import type { Place } from "../../base/cloud-definition.ts";
import { hasCode } from "../../base/errors.ts";
import type { Trace, Wanted } from "../cloud.ts";
import { reachChecks } from "../reach-checks.ts";
import { trustOf } from "../transport.ts";
import { Api, patience } from "./api.ts";
import { checkNames, listReady, matching, vmHostsFor, whyNone } from "./candidates.ts";
import { Rejection } from "./faults.ts";
import { finding, ok } from "./findings.ts";
import { listImages } from "./images.ts";
import { requestFor, seriesFor } from "./launcher.ts";
import { type Request, ranked } from "./matching.ts";
import { dhcpCheck, networkCheck, powerCheck, rackCheck, storageCheck } from "./node-checks.ts";
import { type MachineRecord, rackRecord, versionRecord } from "./shapes.ts";

/** MAAS refuses a request that is stamped earlier than this. */
const mostSkewMs = 300_000;
const firstAnswerMs = 10_000;

export async function runChecks(place: Place, wanted: Wanted, trace: Trace | undefined): Promise<Check[]> {
  const api = new Api(place, trace, { ...patience, timeoutMs: 60_000, mostRepeats: 0 });
  const basics = await basicChecks(api, place, trace).catch((error) => [finding("endpoint", "failed", error)]);
  const isIn = basics.some(({ name, result }) => name === "credential" && result === "ok");
  return isIn ? [...basics, ...(await stockChecks(api, place, wanted))] : basics;
}

/** A wrong address fails every request, and a wrong clock every signed one. Each fault is reported once. */
async function basicChecks(api: Api, { settings }: Place, trace: Trace | undefined): Promise<Check[]> {
  const reach = { url: `${api.url}/api/2.0/version/`, ...trustOf(settings) };
  // Awaited last: at an address that drops packets, it takes far longer to fail than the others.
  const login = credentialCheck(api);
  const [reached, version] = await Promise.all([
    reachChecks({ ...reach, mostSkewMs, timeoutMs: firstAnswerMs, trace }),
    versionCheck(api),
  ]);
  const [first, ...rest] = reached;
  if (first?.result === "failed")
    return [first.name === "endpoint" ? { ...first, hint: `${first.hint}. ${api.addressHint()}` } : first];
  if (version.result === "failed") return [version];
  const credential = await login;
  const others = rest
    .filter(({ name }) => name !== credential.name)
    .map((check): Check => {
      if (check.name === "tls" && api.url.startsWith("http:"))
        return { ...check, message: "not used: the API key travels unencrypted" };
      // Only a clock that is behind is refused.
      return check.name === "clock" && check.result === "failed" && credential.result === "ok"
        ? { ...check, result: "warning" }
        : check;
    });
  return [version, ...others, credential];
}

/** The web page answers 200 at any address under it, so only the API's own reply counts. */
async function versionCheck(api: Api): Promise<Check> {
  const doing = "reach MAAS";
  try {
    const call = { doing, path: ["version"], isAnonymous: true, timeoutMs: firstAnswerMs };
    const reply = await api.json(versionRecord, call);
    const version = /^\d[\w.~-]{0,30}/.exec(reply.version)?.[0];
    return ok("endpoint", `MAAS ${version ? `${version} ` : ""}answers at ${api.url}`);
  } catch (error) {
    const isElsewhere = error instanceof Rejection && error.status >= 400 && error.status < 500;
    return finding("endpoint", "failed", isElsewhere ? api.notMaas(doing, error.detail) : error);
  }
}

async function credentialCheck(api: Api): Promise<Check> {
  try {
    const { user, isAdmin } = await api.session();
    return ok("credential", `the API key belongs to ${user}${isAdmin ? ", an administrator" : ""}`);
  } catch (error) {
    return finding(error instanceof Rejection && error.about === "clock" ? "clock" : "credential", "failed", error);
  }
}

/** A finding of ours fails, and a read that fails leaves the answer unknown. */
function guarded(name: string, check: Promise<Check>): Promise<Check> {
  return check.catch((error) =>
    hasCode(error, "not-found", "conflict", "invalid")
      ? finding(name, "failed", error)
      : { name, ...cannotTell(error) },
  );
}

async function stockChecks(api: Api, place: Place, wanted: Wanted): Promise<Check[]> {
  const images = listImages(api);
  const ready = listReady(api);
  const racks = api.list(rackRecord, { doing: "list MAAS's racks", path: ["rackcontrollers"] });
  const request = images.catch(() => []).then((found) => requestFor(place, wanted, found));
  const stock = Promise.all([ready, request]);
  const candidates = stock.then(([all, asked]) => ranked(matching(all, asked))).catch((): MachineRecord[] => []);
  const ofCandidate = async (
    name: string,
    check: (all: [MachineRecord, ...MachineRecord[]]) => Promise<Check> | Check,
  ): Promise<Check[]> => {
    const [first, ...rest] = await candidates;
    return first ? [await guarded(name, (async () => check([first, ...rest]))())] : [];
  };
  const image = async (): Promise<Check> => {
    // A placement that cannot be read is the capacity check's to report.
    const asked = requestFor(place, { ...wanted, placement: undefined }, await images);
    return ok(
      "image",
      `${await seriesFor(api, wanted.base, asked, await images)} is ready for ${asked.constraints.arch}`,
    );
  };
  const found = await Promise.all([
    guarded("image", image()),
    guarded(
      "capacity",
      stock.then(([all, asked]) => capacityCheck(api, all, asked)),
    ),
    ofCandidate("network", async ([first]) => networkCheck(api, first, await racks.catch(() => []))),
    guarded(
      "racks",
      Promise.all([racks, candidates]).then(([all, [first]]) => rackCheck(all, first)),
    ),
    ofCandidate("dhcp", ([first]) => dhcpCheck(first)),
    ofCandidate("power", (all) => powerCheck(api, all)),
    ofCandidate("storage", ([first]) => storageCheck(first)),
  ]);
  return found.flat();
}

async function capacityCheck(api: Api, ready: readonly MachineRecord[], request: Request): Promise<Check> {
  const [first, ...more] = ranked(matching(ready, request));
  if (first) {
    const count = `${more.length + 1} of ${ready.length} Ready machines ${more.length > 0 ? "match" : "matches"}`;
    return ok("capacity", `${count}; the first choice is ${first.hostname}`);
  }
  await checkNames(api, request);
  const [why, hosts] = await Promise.all([whyNone(api, ready, request), vmHostsFor(api, request)]);
  if (hosts.length === 0) throw why;
  return { ...finding("capacity", "warning", why), message: `${why.message}; cannot tell if a VM host can make one` };
}
