/** How an SSH host's removal script deletes containers, on ones that really run: the metal lab's hosts can start none. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterEach, beforeAll, expect, test } from "vitest";
import script from "../../src/clouds/manual/remove-services.sh";
import { lab } from "./lab.ts";
import { env, LxdRig } from "./lxd-rig.ts";

const rig = new LxdRig();
const [functions] = /^ask_lxd\(\).*?^}$/ms.exec(script);

function deleteContainer(name: string) {
  const options = { env: { ...process.env, ...env } };
  return promisify(execFile)("sh", ["-euc", `exec </dev/null\n${functions}\ndelete_container ${name}`], options);
}

beforeAll(() => lab.up());
afterEach(() => rig.tearDown());

test.runIf(env.LXD_LAB_SERVER === "lxd")(
  "a running container goes, unless LXD refuses, and then it says why",
  async () => {
    await rig.lxc("launch", env.LXD_LAB_IMAGE, "doomed", "--config", "security.protection.delete=true");
    await expect(deleteContainer("doomed")).rejects.toMatchObject({ stderr: expect.stringContaining("is protected") });
    await rig.lxc("config", "unset", "doomed", "security.protection.delete");
    await rig.lxc("start", "doomed");
    await deleteContainer("doomed");
    expect(await rig.names()).toEqual([]);
  },
);
