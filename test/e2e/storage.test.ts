import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { readIfPresent } from "../../src/host/files.ts";
import { localMachine } from "./harness/local-machine.ts";
import { deployWithStores } from "./harness/storing-charm.ts";
import { controllerName, describeLocal } from "./harness/suite.ts";
import { until } from "./harness/until.ts";

const filesIn = (folder) => (existsSync(folder) ? readdirSync(folder, { recursive: true }) : []);

describeLocal("storage", {}, (suite) => {
  test("is attached before install, outlasts a restart, comes and goes, and leaves nothing", async () => {
    const { sandbox } = suite;
    const model = await suite.addModel();
    const location = `/srv/${basename(sandbox.folder)}`;
    const stores = {
      data: { type: "filesystem", location },
      extra: { type: "filesystem", multiple: { range: "0-3" } },
    };
    const script = `
      case $JUJU_HOOK_NAME in
      *-storage-attached) echo "$JUJU_STORAGE_ID" >"$JUJU_STORAGE_LOCATION/stamp" ;;
      *-storage-detaching) note "had $(cat "$(storage-get location)/stamp")" ;;
      start) for id in $(storage-list); do note "has $(cat "$(storage-get -s "$id" location)/stamp")"; done ;;
      config-changed) [ -z "$(config-get value)" ] || storage-add extra ;;
      esac`;
    await model.run("add-machine");
    await deployWithStores(model, "app", { stores, script }, "--to", "0");
    // It keeps the machine, and so the journal, once the other has gone.
    await model.deployRecorder("other", "", "--to", "0");
    await model.wait();
    const machine = await localMachine(model, "0");
    const news = async () => (await machine.news())["app/0"];
    const setUp = await news();
    expect([...setUp.slice(0, 2), ...setUp.slice(-2)]).toEqual([
      "data-storage-attached",
      "install",
      "start",
      "has data/0",
    ]);
    expect(existsSync(location)).toBe(false);

    await model.settle("add-storage", "app/0", "extra=1");
    await model.settle("config", "app", "value=more");
    expect(await news()).toEqual(["extra-storage-attached", "config-changed", "extra-storage-attached"]);

    await sandbox.run("stop-controller", controllerName);
    await sandbox.run("start-controller", controllerName);
    await model.wait();
    expect(await news()).toEqual(["start", "has data/0", "has extra/1", "has extra/2"]);

    await model.settle("remove-storage", "extra/1", "--force");
    await model.settle("remove-unit", "app/0", "--no-prompt");
    const detaching = (store, id) => [`${store}-storage-detaching`, `had ${store}/${id}`];
    expect(await news()).toEqual([
      ...detaching("extra", 1),
      ...detaching("data", 0),
      ...detaching("extra", 2),
      "stop",
      "remove",
    ]);
    const places = [location, "var/lib/juju/storage", "var/lib/juju/storage-data"];
    for (const place of places) expect(filesIn(await machine.path(place)).join()).not.toContain("stamp");
  });

  test("that is held up by its hook is explained by why", async () => {
    const model = await suite.addModel("automatically-retry-hooks=false");
    const stores = { data: { type: "filesystem" } };
    await deployWithStores(model, "app", { stores, script: "on data-storage-attached raised ready" });
    expect((await model.attempt("wait")).status).toBe(1);
    expect((await model.run("why", "data/0")).stdout).toMatch(/unit app\/0: data-storage-attached hook.* failed/);
    expect((await model.attempt("why", "dta/0")).stderr).toContain('did you mean "data/0"?');
  });
});

describeLocal("storage that is mounted", { isolation: "namespaces" }, (suite) => {
  /** The host's loop devices that have one of these files. */
  const loopsOf = (files) =>
    readdirSync("/sys/block").filter((name) =>
      files.includes(basename(readIfPresent(`/sys/block/${name}/loop/backing_file`) ?? "").split(/\s/)[0]),
    );

  test.runIf(existsSync("/dev/loop-control"))(
    "is back before a service starts, and leaves the host no loop device",
    async () => {
      const { sandbox } = suite;
      const model = await suite.addModel("automatically-retry-hooks=false");
      const stores = {
        data: { type: "filesystem", location: "/srv/data" },
        cache: { type: "filesystem", location: "/srv/cache" },
        raw: { type: "block", multiple: { range: "0-1" } },
      };
      const script = `
      raw() { storage-get -s "$(storage-list raw)" location; }
      set_up() {
        echo file >/srv/data/stamp
        echo block >"$(raw)"
        cat >/etc/systemd/system/early.service <<UNIT
[Service]
Type=oneshot
ExecStart=sh -c 'cat /srv/data/stamp >>/var/lib/recorder/seen'
[Install]
WantedBy=multi-user.target
RequiredBy=grigri-agent.service
[Unit]
Before=grigri-agent.service
UNIT
        systemctl enable --quiet early
      }
      look() {
        note "$(head -c5 "$(raw)") $(findmnt -no fstype /srv/data) $(findmnt -no fstype /srv/cache)"
        note "devices $(ls -lA /dev | grep -c ^b)"
        for disk in $(find /run/grigri -type b); do if head -c1 "$disk" >/dev/null 2>&1; then note "read $disk"; fi; done
        systemd-run --quiet --unit=holder sh -c "exec sleep infinity <$(raw)"
      }
      on install set_up
      on start look
      if raised stop; then on raw-storage-detaching systemctl stop holder; fi`;
      const pools = ["data=loop,32M", "cache=tmpfs,8M", "raw=loop,16M,1"].flatMap((each) => ["--storage", each]);
      await deployWithStores(model, "app", { stores, script }, ...pools);
      await model.wait();
      const machine = await localMachine(model, "0");
      const started = ["start", "block ext4 tmpfs", "devices 2"];
      expect((await machine.news())["app/0"].slice(-3)).toEqual(started);
      const files = readdirSync(await machine.path("var/lib/juju/storage-data"));
      expect(loopsOf(files)).toHaveLength(2);

      await sandbox.killEverything();
      await until("the loop devices to go", () => loopsOf(files).length === 0);
      await sandbox.run("start-controller", controllerName);
      await machine.reaches("app/0 devices 2", 2);
      await model.wait();
      expect((await machine.news())["app/0"]).toEqual(started);
      expect(readFileSync(await machine.path("var/lib/recorder/seen"), "utf8")).toBe("file\n");

      const raw = /^raw-\d+/m.exec(files.join("\n"))[0].replace("-", "/");
      await model.run("remove-storage", raw, "--force");
      const failed = await model.attempt("wait", "--timeout", "100s");
      expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/in use by sleep \(process \d+\)/) });
      await machine.raise("stop");
      await model.settle("resolved", "app/0");
      expect(loopsOf(files)).toHaveLength(1);
      expect(readdirSync(await machine.path("var/lib/juju/storage-data"))).toHaveLength(1);
      await model.settle("remove-application", "app", "--no-prompt");
      expect(loopsOf(files)).toEqual([]);
    },
  );
});
