import { expect, test } from "vitest";
import { GrigriError } from "../../base/errors.ts";
import { resourceTools } from "./resources.ts";

/** The controller names each of `named` in turn, and has only the file "new". */
function get(...named) {
  const context = {
    run: { id: 1 },
    controller: { call: async () => ({ sha256: named.length > 1 ? named.shift() : named[0] }) },
    fetchResource: async ({ sha256 }) =>
      sha256 === "new" ? "/new" : Promise.reject(new GrigriError("not-found", "gone")),
  };
  return resourceTools["resource-get"].run({ context, args: ["seed"] });
}

test("resource-get takes the file that has replaced the one that it was about to download", async () => {
  expect(await get("old", "newer", "new")).toBe("/new");
  await expect(get("lost")).rejects.toThrow("could not download resource");
});
