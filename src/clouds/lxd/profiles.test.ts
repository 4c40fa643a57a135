import { expect, test } from "vitest";
import { awaitingStart, profilesIn, profilesKey, withProfiles } from "./profiles.ts";

const kmsg = { type: "unix-char", path: "/dev/kmsg" };
const root = { type: "disk", path: "/" };
const bare = { config: { "limits.cpu": "2" }, devices: { root } };
const asking = (config, devices = {}) => ({ config, devices });
const settingsOf = ({ config: { [profilesKey]: _, ...config }, devices }) => ({ config, devices });

test("profiles go on and come off without a trace, and the instance's own settings outrank them", () => {
  const profiles = { k8s: asking({ "limits.cpu": "8", "security.privileged": "true" }, { kmsg, root: kmsg }) };
  const dressed = withProfiles(bare, profiles, "container");
  expect(settingsOf(dressed)).toEqual(asking({ "limits.cpu": "2", "security.privileged": "true" }, { root, kmsg }));
  expect(profilesIn(dressed.config)).toEqual(profiles);
  expect(awaitingStart(bare.config, dressed.config)).toEqual(["security.privileged"]);
  expect(withProfiles(dressed, profiles, "container")).toEqual(dressed);
  expect(withProfiles(dressed, {}, "container")).toEqual(bare);
});

test("a setting that a user has changed since stays", () => {
  const { config, devices } = withProfiles(bare, { web: asking({ "environment.A": "ours" }) }, "container");
  const changed = { config: { ...config, "environment.A": "theirs" }, devices };
  expect(withProfiles(changed, {}, "container").config).toEqual({ ...bare.config, "environment.A": "theirs" });
});

test("the last application wins, and kernel modules add up", () => {
  const profiles = {
    ovs: asking({ "linux.kernel_modules": "openvswitch, ip_tables", "environment.A": "ovs" }),
    k8s: asking({ "linux.kernel_modules": "ip_tables,overlay", "environment.A": "k8s" }),
  };
  expect(withProfiles(bare, profiles, "container").config).toMatchObject({
    "linux.kernel_modules": "ip_tables,overlay,openvswitch",
    "environment.A": "ovs",
  });
});

test("a virtual machine passes over what only containers take", () => {
  const theirs = { "raw.lxc": "lxc.cap.drop=", "limits.hugepages.2MB": "1GiB", "security.delegate_bpf": "true" };
  const profiles = { k8s: asking({ ...theirs, "environment.A": "1" }, { kmsg }) };
  const dressed = withProfiles(bare, profiles, "virtual-machine");
  expect(settingsOf(dressed)).toEqual(asking({ ...bare.config, "environment.A": "1" }, { root }));
});

test.each(["user.grigri.note", "volatile.uuid", "snapshots.schedule", "security.protection.delete"])(
  "%s is refused",
  (key) => {
    expect(() => withProfiles(bare, { web: asking({ [key]: "1" }) }, "container")).toThrow(`may not set ${key}`);
  },
);

test.each(["{", "null", '{"version":2}'])("a record of %s is left as it is", (text) => {
  const config = { [profilesKey]: text };
  expect(profilesIn(config)).toBeUndefined();
  expect(() => withProfiles({ config, devices: {} }, {}, "container")).toThrow("cannot read");
});
