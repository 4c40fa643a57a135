import { expect, test } from "vitest";
import { adviceOnRefusal } from "./profile.ts";

test.each([
  ["Failed to load kernel module 'openvswitch'", /"grigri refresh", or remove the unit$/],
  [
    'Failed to start device "kmsg": Failed to create device /lxd/devices/box/unix.kmsg.dev-kmsg for /dev/kmsg: file exists',
    /earlier refusal.*restart box in LXD$/,
  ],
])("the advice on %s", (cause, advice) => {
  expect(adviceOnRefusal(cause, "box")).toMatch(advice);
});
