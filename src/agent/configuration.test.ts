import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { systemClock } from "../host/system.ts";
import { BootWait } from "./boot-wait.ts";
import { Configuration } from "./configuration.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("hooks wait for the boot and for one try; a failure is told once and retried, and a repeat does nothing", async () => {
  const events = [];
  const world = { booting: "cloud-init", fails: true };
  const note = (level) => level === "WARNING" && events.push("warned");
  const ports = {
    clock: systemClock(),
    bootingFor: async () => world.booting,
    async configure({ name }, { booted }) {
      await new Promise((resolve) => setTimeout(resolve, 1000));
      events.push(`${name} ${booted ? "in full" : "early"}`);
      if (world.fails) throw new Error("no");
    },
  };
  const boot = new BootWait(ports, { note });
  const configuration = new Configuration(ports, boot, note);
  const after = async (ms) => (await vi.advanceTimersByTimeAsync(ms)) && events.splice(0);

  configuration.want({ name: "first" });
  void boot.passed(new AbortController().signal).then(() => events.push("hook"));
  expect(await after(5000)).toEqual(["first early"]);
  world.booting = undefined;
  expect(await after(5000)).toEqual(["first in full", "warned", "hook"]);
  expect(await after(60_000)).toEqual(["first in full"]);
  world.fails = false;
  configuration.want({ name: "second" });
  configuration.want({ name: "second" });
  expect(await after(600_000)).toEqual(["second in full"]);
  configuration.stop();
  configuration.want({ name: "third" });
  expect(await after(600_000)).toEqual([]);
});
