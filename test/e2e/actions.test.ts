import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { bestIsolation, describeLocal } from "./harness/suite.ts";

const dispatch = `#!/bin/sh
case $JUJU_DISPATCH_PATH in
hooks/start) echo start >>starts ;;
actions/greet)
  action-log "as $JUJU_ACTION_TAG"
  action-set said="$(action-get word)" starts="$(grep -c . starts)"
  echo oops >/dev/stderr
  exit 3 ;;
esac
`;
const hostBoot = () => readFileSync("/proc/sys/kernel/random/boot_id", "utf8");

for (const isolation of new Set([bestIsolation, "processes"])) {
  describeLocal("actions", { isolation }, (suite) => {
    test("juju-exec answers a cron job, juju-reboot restarts the machine and not the host, and an action follows", async () => {
      const { sandbox } = suite;
      const model = await suite.addModel();
      sandbox.write("c/metadata.yaml", "name: c\nsummary: s\ndescription: d\n");
      sandbox.write("c/actions.yaml", "greet: {params: {word: {type: string, default: hello}}}\n");
      await model.run("deploy", dirname(sandbox.write("c/dispatch", dispatch)), "--allow-unisolated");
      await model.wait();

      const before = hostBoot();
      const job = `"$GRIGRI_MACHINE_ROOT"/usr/bin/juju-exec c/0 'is-leader; juju-exec c/0 true; exit 4'; echo $?
        juju-exec --no-context 'juju-exec c/0 true'; echo $?`;
      const { stdout } = await model.run("exec", "--machine", "0", job);
      expect(stdout).toMatch(/^True\n4\n2\nERROR juju-exec cannot be called from within a hook/);
      await model.run("exec", "--unit", "c/0", "juju-reboot");

      const { status, stdout: json, stderr } = await model.attempt("run", "c/leader", "greet", "--format", "json");
      const { id, ...task } = JSON.parse(json)["c/0"];
      expect(task).toMatchObject({
        status: "failed",
        message: "exit status 3",
        results: { said: "hello", starts: "2", stderr: "oops\n", "return-code": 3 },
      });
      expect([status, stderr]).toEqual([1, expect.stringContaining(`as action-${id}\n`)]);
      expect(hostBoot()).toBe(before);
    });
  });
}
