import { expect, test } from "vitest";
import { Commentary } from "./commentary.ts";

const minute = 60_000;

function watch(timeoutMs = 20 * minute) {
  const told = [];
  const tell = (text) => told.push(text.trim());
  const commentary = new Commentary({ step: tell, warn: tell, stalled: (_, text) => tell(text) }, timeoutMs);
  return (now, instance = {}) => {
    commentary.observe({ id: "1", name: "box", mark: null, state: "busy", addresses: [], ...instance }, now);
    return told.splice(0);
  };
}

test("each event is told once, though the list is cut or the words come twice", () => {
  const see = watch();
  expect(see(0, { events: ["PXE", "Installing"] })).toEqual(["box: PXE", "box: Installing"]);
  expect(see(1, { events: ["PXE", "Installing", "PXE"] })).toEqual(["box: PXE"]);
  expect(see(2, { events: ["Installing", "PXE", "Deployed"] })).toEqual(["box: Deployed"]);
});

test("a silence is told once, counted from the last news", () => {
  const see = watch();
  const events = ["PXE"];
  see(0);
  see(2 * minute, { events });
  expect(see(4 * minute, { events })).toEqual([]);
  expect(see(5 * minute, { events })).toEqual([expect.stringMatching(/nothing new for 3m: .*last events: PXE\nhint:/)]);
  expect(see(9 * minute, { events })).toEqual([]);
});

test("the cloud's own advice is told at once, and not again as its count of minutes grows", () => {
  const see = watch();
  expect(see(0, { advice: "silent for 5m: enable DHCP" })).toEqual([expect.stringContaining("enable DHCP")]);
  expect(see(1, { advice: "silent for 6m10s: enable DHCP" })).toEqual([]);
});

test("a missing address is told long before a short time-out", () => {
  const see = watch(minute);
  see(0, { state: "running" });
  expect(see(minute / 4, { state: "running" })).toEqual([expect.stringMatching(/has no address\nhint: .*DHCP/)]);
});
