import { expect, test } from "vitest";
import { readScpWords, readSshWords, spell } from "./words.ts";

test.each([
  ["0", "0", "", ""],
  ["web/leader ls -l", "web/leader", "", "ls -l"],
  ["0/lxd/1 -vi key -p22 ls -- -l", "0/lxd/1", "-v -i key -p 22", "ls -- -l"],
  ["-v 0 -- -i key ls", "0", "-v -i key", "ls"],
])("ssh %s", (line, name, options, command) => {
  const read = readSshWords(line.split(" "));
  expect([read.target.name, spell(read.options).join(" "), read.command]).toEqual([name, options, command]);
});

test("scp tells machines from paths and from the values of options", () => {
  const { options, locations } = readScpWords("-o 0:x ./0:a -r -- -b root@web/0:c:d".split(" "));
  expect(spell(options)).toEqual(["-o", "0:x", "-r"]);
  const target = { user: "root", name: "web/0" };
  expect(locations).toEqual([{ path: "./0:a" }, { path: "-b" }, { target, path: "c:d" }]);
});

test("a command line may be as long as the system allows", () => {
  const [letters, many] = [`-${"v".repeat(200_000)}`, Array(200_000).fill("a")];
  expect(readSshWords(["0", letters]).options).toHaveLength(200_000);
  expect(readScpWords([letters, ...many, "--", ...many]).locations).toHaveLength(400_000);
});
