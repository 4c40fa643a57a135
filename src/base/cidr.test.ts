import { expect, test } from "vitest";
import { readCidr } from "./cidr.ts";

test.each([
  ["10.1.2.3/8", "10.0.0.0/8"],
  ["192.0.2.7", "192.0.2.7/32"],
  ["1.2.3.4/0", "0.0.0.0/0"],
  ["2001:DB8:0:0::1/32", "2001:db8::/32"],
  ["::1", "::1/128"],
  ["::/0", "::/0"],
  ...["", "/8", "10/8", "010.0.0.1/8", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/8/8", "::/129", "fe80::1%eth0"].map(
    (text) => [text, undefined],
  ),
])("reads %j as %j", (text, cidr) => {
  expect(readCidr(text)).toBe(cidr);
});
