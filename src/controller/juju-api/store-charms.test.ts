import { expect, onTestFinished, test, vi } from "vitest";
import { askedOrigin, usualStore } from "./store-charms.ts";

test.each([
  { channel: "22.04", base: "ubuntu@22.04" },
  { channel: "22.04/stable", base: "ubuntu@22.04" },
  { channel: "22.04/edge", base: "ubuntu@22.04" },
  { channel: "jammy", base: "ubuntu@jammy" },
  { channel: "", base: undefined },
])("an origin's base with the channel $channel is $base", ({ channel, base }) => {
  expect(askedOrigin.parse({ base: { name: "ubuntu", channel } }).base).toBe(base);
});

test.each([
  { set: undefined, told: "https://api.charmhub.io" },
  { set: "http://127.0.0.1:8080/", told: "http://127.0.0.1:8080" },
  { set: "https://ann:secret@store.example/hub", told: "https://store.example/hub" },
  { set: "ann:secret@store.example", told: "" },
])("with CHARMHUB_URL=$set, a client is told of $told", ({ set, told }) => {
  vi.stubEnv("CHARMHUB_URL", set);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(usualStore()).toBe(told);
});
