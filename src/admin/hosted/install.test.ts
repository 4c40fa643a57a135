import { expect, test } from "vitest";
import { startAdvice } from "./install.ts";

test.each([
  ["cannot listen on port 17070: listen EADDRINUSE: address already in use :::17070", "api-port=PORT"],
  ["mkdir: cannot create directory: No space left on device", "free disk in /var/lib"],
  ["node: /lib/libm.so.6: version `GLIBC_2.29' not found", "glibc 2.29"],
])("a controller that ends with %j is given advice on that", (output, advice) => {
  expect(startAdvice(output)).toContain(advice);
});
