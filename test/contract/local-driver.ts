/**
 * Makes calls on a local cloud from a process of its own: local-driver JSON. Every lock and record appears by a
 * rename, so dying just before or after each rename visits every state that a `kill -9` can leave on disk.
 */
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { openLocalCloud } from "../../src/clouds/local/index.ts";

const { settings, spec, calls, dieAt } = JSON.parse(process.argv[2] ?? "");
const rename = fs.renameSync;
let points = 0;

function crashPoint(): void {
  if (++points === dieAt) process.kill(process.pid, "SIGKILL");
}

fs.renameSync = (from, to) => {
  crashPoint();
  rename(from, to);
  crashPoint();
};
syncBuiltinESMExports();

const cloud = openLocalCloud(settings);
const ref = { mark: spec.mark, id: null };
for (const call of calls as ("create" | "start" | "publish" | "remove")[]) {
  if (call === "create") await cloud.create(spec);
  else if (call === "publish") await cloud.publish(ref, [{ protocol: "tcp", from: 21_500, to: 21_500 }], []);
  else await cloud[call](ref);
}
