/** Finds a Node binary that can be copied to a Linux machine: our own if it will run there, else an official build. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createWriteStream, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { describeError, GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";
import { flush } from "./files.ts";
import { openUrl } from "./http-get.ts";

export interface NodeRelease {
  readonly version: string;
  /** By Juju's name for the architecture: Node's name for it, and the SHA-256 of its `.tar.gz`. */
  readonly builds: Readonly<Record<string, { readonly arch: string; readonly sha256: string }>>;
}

const pinnedRelease: NodeRelease = {
  version: "v24.21.0",
  builds: {
    amd64: { arch: "x64", sha256: "6e1db87ef58b8819e5d5402eff1536491b18edd8eb7bee5ef7897876e88dc5ff" },
    arm64: { arch: "arm64", sha256: "724282c3b43aec998aa9527380465b45d229e021b58035f5f4f63095eabfe5d5" },
  },
};

export const mirrorVariable = "GRIGRI_NODE_MIRROR";
const officialSite = "https://nodejs.org/dist";
const silenceMs = 30_000;
const mostArchiveBytes = 256 * 2 ** 20;
/** What official builds ask for, and so what every supported base has. */
const newestGlibcMinor = 28;
const onEveryMachine =
  /^(linux-vdso|(\/usr)?\/lib(64)?(\/[\w-]+-linux-gnu)?\/(ld-linux[\w-]*|lib(c|m|dl|rt|pthread|resolv|nss_\w+|gcc_s|stdc\+\+)))\.so/;

export interface NodeSource {
  /** Where downloaded builds are kept. */
  readonly cache: string;
  /** Laid out like the official site. */
  readonly mirror?: string | undefined;
  readonly release?: NodeRelease;
  onDownload?(url: string): void;
}

/** The binary's path. */
export async function nodeFor(architecture: string, source: NodeSource): Promise<string> {
  const { version, builds } = source.release ?? pinnedRelease;
  const build = own(builds, architecture);
  if (!build) {
    throw new GrigriError("unsupported", `the agent cannot run on ${architecture} machines`, {
      hint: `use a cloud whose machines are ${Object.keys(builds).join(" or ")}`,
    });
  }
  if (process.platform === "linux" && process.arch === build.arch && isSelfContained(linkage()))
    return process.execPath;
  const name = `node-${version}-linux-${build.arch}`;
  const path = join(source.cache, name);
  if (existsSync(path)) return path;
  const url = `${(source.mirror || officialSite).replace(/(?<!\/)\/+$/, "")}/${version}/${name}.tar.gz`;
  source.onDownload?.(withoutPassword(url));
  try {
    await install({ url, sha256: build.sha256, name }, source.cache);
    return path;
  } catch (cause) {
    throw new GrigriError(
      "unsupported",
      `cannot get Node.js for ${architecture} machines from ${withoutPassword(url)}`,
      {
        cause,
        detail: describeError((cause as Error).cause ?? cause).replaceAll(url, withoutPassword(url)),
        hint: `this host's own Node.js cannot run on them; allow that download, or set agent-metadata-url or ${mirrorVariable} to a copy of ${officialSite}`,
      },
    );
  }
}

export interface Linkage {
  readonly header: { readonly glibcVersionCompiler?: string };
  readonly sharedObjects: readonly string[];
}

/** False for most distributions' packages, which use the system's OpenSSL, ICU or libuv, and for musl builds. */
export function isSelfContained({ header, sharedObjects }: Linkage): boolean {
  const glibcMinor = Number(header.glibcVersionCompiler?.split(".")[1]);
  return glibcMinor <= newestGlibcMinor && sharedObjects.every((at) => at.endsWith(".node") || onEveryMachine.test(at));
}

function linkage(): Linkage {
  // Otherwise the report looks up the name of each open socket's peer.
  return Object.assign(process.report, { excludeNetwork: true }).getReport() as unknown as Linkage;
}

async function install(build: { url: string; sha256: string; name: string }, cache: string): Promise<void> {
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const drafts = mkdtempSync(join(cache, "download-"));
  try {
    const archive = join(drafts, "node.tar.gz");
    const actual = await download(build.url, archive);
    if (actual !== build.sha256) throw new Error(`its SHA-256 is ${actual}, not ${build.sha256}`);
    const member = `${build.name}/bin/node`;
    await promisify(execFile)("tar", ["-xzf", archive, "-C", drafts, member]);
    flush(join(drafts, member));
    renameSync(join(drafts, member), join(cache, build.name));
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}

/** Resolves to the file's SHA-256. */
async function download(url: string, path: string): Promise<string> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error(`nothing came for ${silenceMs / 1000}s`)), silenceMs);
  const hash = createHash("sha256");
  async function* checked(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of body) {
      timer.refresh();
      bytes += chunk.length;
      if (bytes > mostArchiveBytes) throw new Error(`it is larger than ${mostArchiveBytes / 2 ** 20} MiB`);
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await pipeline(checked(await openUrl(url, stalled.signal)), createWriteStream(path));
    return hash.digest("hex");
  } catch (error) {
    throw stalled.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    stalled.abort();
  }
}

function withoutPassword(url: string): string {
  return url.replace(/\/\/[^/]*@/, "//");
}
