import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bestIsolation, describeLocal } from "./harness/suite.ts";

for (const isolation of new Set([bestIsolation, "processes"] as const)) {
  describeLocal("ssh and scp", { isolation }, (suite) => {
    test("enter a machine that has no sshd", async () => {
      const { sandbox } = suite;
      const model = await suite.addModel();
      await model.run("add-machine");
      const awkward = "a b;$(touch x)'é";
      sandbox.write(`out/${awkward}`, "sent\n");
      await model.run("scp", "--", "-r", "-i", "unused", join(sandbox.folder, "out"), "0:in box");

      const script = "cat in*/a* -; echo oops >&2; [ $PWD = $HOME ] && exit 7";
      const ran = await sandbox.attempt(["ssh", "-m", model.name, "0", "-i", "unused", script], "typed\n");
      expect(ran).toMatchObject({ status: 7, stdout: "sent\ntyped\n", stderr: "oops\n" });
      expect((await model.run("ssh", "--pty", "0", "tty")).stdout).toMatch(/^\/dev\/pts\/\d+\r\n$/);

      await model.run("scp", `0:in box/${awkward}`, sandbox.folder);
      expect(readFileSync(join(sandbox.folder, awkward), "utf8")).toBe("sent\n");
    });
  });
}
