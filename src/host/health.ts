/** What can be told of a controller from its folder, whether or not it is running. */
import { X509Certificate } from "node:crypto";
import { statfsSync } from "node:fs";
import { describeError } from "../base/errors.ts";
import type { Expiry, FolderHealth } from "../base/health.ts";
import { readCertificates } from "./certificates.ts";
import type { ControllerFolder } from "./controller-folder.ts";
import { readIfPresent } from "./files.ts";

const outputLines = 100;

/** Throws if the text holds no certificate. */
export function expiryOf(subject: string, pem: string, fix: string): Expiry {
  const { validFrom, validTo } = new X509Certificate(pem);
  return { subject, from: Date.parse(validFrom), to: Date.parse(validTo), fix };
}

export function inspectFolder(folder: ControllerFolder): FolderHealth {
  const { bavail, blocks, bsize, files, ffree } = statfsSync(folder.root);
  return {
    path: folder.root,
    // Some file systems have no count of inodes.
    disk: { free: bavail * bsize, size: blocks * bsize, hasInodes: files === 0 || ffree > 0 },
    certificates: expiriesIn(folder),
    output: (readIfPresent(folder.path("output")) ?? "").split("\n").filter(Boolean).slice(-outputLines),
  };
}

function expiriesIn(folder: ControllerFolder): FolderHealth["certificates"] {
  try {
    const { authority, server } = readCertificates(folder.path("certificates"));
    const renewal = `it should have renewed itself: look for the cause in ${folder.path("output")}`;
    return [
      expiryOf("the controller's authority", authority.cert, 'check the clock; otherwise run "grigri rotate-ca"'),
      expiryOf("the controller's certificate", server.cert, renewal),
    ];
  } catch (error) {
    return describeError(error);
  }
}
