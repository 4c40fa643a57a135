import { expect, test } from "vitest";
import { hostAddresses } from "./addresses.ts";

const table = `
     +-- 203.0.113.0/24 2 0 2
        |-- 203.0.113.0
           /24 link UNICAST
        |-- 203.0.113.1
           /32 host LOCAL
        |-- 203.0.113.255
           /32 link BROADCAST
     |-- 127.0.0.1
        /32 host LOCAL`;

test("an idle bridge's address counts once, and its network, its broadcast and loopback do not", () => {
  expect(hostAddresses(`Main:${table}\nLocal:${table}\n`)).toEqual([...hostAddresses(""), "203.0.113.1"]);
});
