/** Makes this machine a member of its controller. Harmless if repeated. */
import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { ControllerFolder } from "../../host/controller-folder.ts";
import { flush, readIfPresent, writeDurably } from "../../host/files.ts";
import type { MemberKit } from "../../protocol/members.ts";

const wanted = "/etc/systemd/system/multi-user.target.wants";
const startMs = 20_000;

/** Resolves to the controller's last words, which say why if it does not join. */
export async function installController({ home, service, files }: MemberKit): Promise<string> {
  const folder = new ControllerFolder(join(home, "controller"));
  if (!folder.manifest()) {
    mkdirSync(folder.root, { recursive: true, mode: 0o700 });
    copyFileSync(process.execPath, join(home, "node"));
    flush(join(home, "node"));
    for (const [path, content] of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeDurably(path, Buffer.from(content, "base64"), path.startsWith(folder.root) ? 0o600 : 0o644);
    }
  }
  if (!existsSync(join(wanted, service))) symlinkSync(`../${service}`, join(wanted, service));
  await promisify(execFile)("sync", ["-f", home]);
  await promisify(execFile)("systemctl", ["start", "--no-block", service]);
  for (const until = performance.now() + startMs; !folder.daemonState()?.ready && performance.now() < until; )
    await pause(100);
  const lines = (readIfPresent(folder.path("output")) ?? "").trimEnd().split("\n");
  const last = lines.findLast((line) => !line.includes(" is serving on port "));
  return last || (folder.daemonState()?.ready ? "it is joining" : `see "journalctl -u ${service}" on its machine`);
}
