/** What MAAS's refusals mean. They quote the request, and so the key and the user data, which are hidden here. */
import { hostname } from "node:os";
import { type ErrorCode, GrigriError } from "../../base/errors.ts";
import { scrub } from "../../base/scrub.ts";
import { oneLine, parseObject } from "../words.ts";
import { keyHint } from "./credentials.ts";

export type Refusal = Readonly<{ status: number; text: string; location?: string | undefined }>;
/** What it means in plain words, and what to do. */
export type Meaning = Readonly<{ cause: string; advice: string }>;

export const regionUrlAdvice =
  'set MAAS\'s own URL to an address that racks and nodes can reach ("sudo maas init", or "sudo dpkg-reconfigure" of maas-region-controller and maas-rack-controller)';

export const advice = {
  rack: `restart the rack controller, check that MAAS shows it as connected, and check the region URL that it was given: ${regionUrlAdvice}`,
  power: "fix the machine's power settings in MAAS (type, address, user and password), or switch it on by hand",
  image: "import it on MAAS's Images page, or wait for the import to end",
  link: "give its network interface a subnet and an address mode, on the machine's Network page in MAAS",
  addresses: "free some addresses in that subnet, or shrink its reserved ranges",
  storage:
    "give it a disk with a filesystem mounted at /, on the machine's Storage page in MAAS, or use another machine",
} as const;

export function noDriver(powerType: string): Meaning {
  return {
    cause: `no connected rack has a driver for this node's power type, "${powerType}"`,
    advice: `check that the machine's power type is one that the racks offer ("maas PROFILE rack-controllers describe-power-types"); if it should be, ${advice.rack}`,
  };
}

/** A rack has two ways to say it. */
export function missingDriver(words: string): Meaning | undefined {
  const powerType = /(?:No driver found for power type|Unknown power_type) '([^']+)'/.exec(words)?.[1];
  return powerType ? noDriver(powerType) : undefined;
}

/** An installer's log holds the node's own key to MAAS, which we cannot know by its value. */
const secretField =
  /((?:consumer_key|token_key|token_secret|oauth_token|oauth_signature|user_data)\\?["']?\s*[:=,]\s*\[?u?\\?["']?)[\w&%+/=]+/g;

export function hideSecrets(text: string, known: readonly string[]): string {
  return scrub(text.replaceAll(secretField, "$1[hidden]"), known);
}

const meanings: readonly (readonly [RegExp, string, string])[] = [
  [/No rack controllers can access|BMC task queue/, "no connected rack can reach this node's BMC", advice.rack],
  [/Unable to connect to any rack|no connections available/i, "no rack is connected to the region", advice.rack],
  [/Power control software is missing/, "a rack lacks its power driver's tools", "install that package on the rack"],
  [/No BMC is defined|node's BMC|power setting|power tool/, "MAAS cannot control this node's power", advice.power],
  [/distro_series|hwe_kernel|operating system .* unavailable/, "MAAS lacks the image", advice.image],
  [/Architecture not recognised/, "MAAS has no image for that architecture", advice.image],
  [/No more IPs available|address exhaustion/, "the subnet has no free address", advice.addresses],
  [/^network: /, "the node's network is not set up", advice.link],
  [/^storage: /, "the node's storage is not set up", advice.storage],
  [/Failed to render preseed/, "MAAS cannot write the installer's settings", "mend its curtin_userdata templates"],
  [/User is not allowed/, "the key's user is deactivated", `use another user's key: ${keyHint}`],
  [/^Unknown API endpoint/, "this MAAS lacks that call", "check the cloud's endpoint, and MAAS's version"],
];

/** A 401's body is never quoted: it may hold the token, or the secret that the server expected. */
function unauthorized(text: string): Meaning {
  const [, given, now] = /Expired timestamp: given (\d+) and now (\d+)/.exec(text) ?? [];
  if (given) {
    const seconds = Number(now) - Number(given);
    return {
      cause: `the clock of ${hostname()} is ${Math.abs(seconds)} seconds ${seconds > 0 ? "behind" : "ahead of"} MAAS's`,
      advice: `fix NTP on ${hostname()}, or on the MAAS host if that is the one that is wrong`,
    };
  }
  if (/^Forbidden/.test(text))
    return {
      cause: "the API key did not reach MAAS",
      advice: "let any proxy on the way pass the Authorization header",
    };
  if (/Nonce already used/.test(text))
    return { cause: "MAAS got the request twice", advice: "stop any proxy on the way from repeating requests" };
  const parts = [
    [/Invalid API key|Invalid consumer/, "its first part, the consumer key, is unknown"],
    [/Invalid access token/, "its second part, the token, is unknown or was revoked"],
    [/Invalid signature/, "its third part, the secret, is wrong or cut short"],
  ] as const;
  const part = parts.find(([pattern]) => pattern.test(text))?.[1];
  return {
    cause: `MAAS refuses the API key${part ? `: ${part}` : ""}`,
    advice: `${keyHint}, then run "grigri update-credential"`,
  };
}

/** Field errors come as JSON, a proxy's as HTML, and the rest as text. */
function wordsOf(text: string): string {
  const fields = parseObject(text);
  if (!fields) return oneLine(/^\s*</.test(text) ? text.replaceAll(/<[^<>]*>/g, " ") : text);
  const isPlain = Object.values(fields)
    .flat()
    .every((said) => typeof said !== "object");
  if (!isPlain) return oneLine(text);
  return oneLine(
    Object.entries(fields)
      .map(([name, said]) => `${name}: ${[said].flat().join(" ")}`)
      .join("; "),
  );
}

function meaningOf({ status, location }: Refusal, words: string, powerType: string | undefined): Meaning | undefined {
  if (status < 400) {
    const target = location?.replace(/\/api\/2\.0\/.*/, "") ?? "another address";
    const trust = target.startsWith("https:")
      ? ", and put its CA certificate in ca-certificates if it has its own"
      : "";
    return {
      cause: `the endpoint redirects to ${target}`,
      advice: `if that is MAAS, give that address to "grigri update-cloud"${trust}`,
    };
  }
  // An unhandled KeyError, whose whole text is the quoted key.
  const quoted = /^u?'([\w.-]+)'$/.exec(words)?.[1];
  if (status === 500 && quoted && quoted === powerType) return noDriver(quoted);
  const driver = missingDriver(words);
  if (driver) return driver;
  const [, cause, next] = meanings.find(([pattern]) => pattern.test(words)) ?? [];
  if (cause && next) return { cause, advice: next };
  if (status === 403) {
    const next =
      "check in MAAS that the machine is not locked, nor another user's, and that this user may use its pool";
    return { cause: "the key's user may not do that", advice: next };
  }
  if (status === 502) return { cause: "MAAS's region is down or restarting", advice: 'see "sudo maas status" there' };
  return status === 504 ? { cause: "a rack did not answer the region", advice: advice.rack } : undefined;
}

/** MAAS answered a request with an error. Below 500, its transaction was undone. */
export class Rejection extends GrigriError {
  readonly status: number;
  /** Set if the request never got as far as its handler, for want of a good key or of a right clock. */
  readonly about: "credential" | "clock" | undefined;
  readonly isExplained: boolean;

  /** `text` must have been scrubbed. `powerType` is that of the machine concerned. */
  constructor(doing: string, refusal: Refusal, powerType?: string) {
    const { status, text } = refusal;
    const words = status === 401 || status < 400 ? "" : wordsOf(text);
    const meaning = status === 401 ? unauthorized(text) : meaningOf(refusal, words, powerType);
    const undone: ErrorCode = status === 401 ? "unauthorized" : "cloud-refused";
    super(
      status < 500 && status !== 408 ? undone : "cloud-failed",
      `cannot ${doing}${meaning ? `: ${meaning.cause}` : ""}`,
      {
        detail: `${words} (HTTP ${status})`.trim(),
        hint: meaning?.advice ?? (status >= 500 ? "the region's log, regiond.log, has the cause" : undefined),
      },
    );
    this.status = status;
    this.isExplained = meaning !== undefined;
    this.about = status === 401 ? (/Expired timestamp/.test(text) ? "clock" : "credential") : undefined;
  }
}

export function isRejection(error: unknown, ...statuses: number[]): error is Rejection {
  return error instanceof Rejection && statuses.includes(error.status);
}
