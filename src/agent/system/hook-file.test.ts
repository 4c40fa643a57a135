import { expect, test } from "vitest";
import { folderOf } from "../../../test/support/charm-fixtures.ts";
import { diagnose } from "./hook-file.ts";

const sound = "#!/bin/sh\nexit 1\n";

test.each([
  ["CRLF with no #! line", { dispatch: "exit 1\r\n" }, "dispatch has Windows (CRLF) line ends; convert them to LF"],
  ["CR", { dispatch: "#!/bin/sh\rexit 1\r" }, "dispatch has CR line ends; convert them to LF"],
  ["a BOM", { dispatch: `\uFEFF${sound}` }, expect.stringContaining("dispatch starts with a byte-order mark")],
  ["UTF-16", { dispatch: Buffer.from(`\uFEFF${sound}`, "utf16le") }, expect.stringContaining("dispatch is UTF-16")],
  [
    "CRLF behind dispatch",
    { dispatch: sound, "src/charm.py": "#!/usr/bin/env python3\r\n" },
    expect.stringContaining("src/charm.py has Windows"),
  ],
  ["nothing in a compiled program", { dispatch: "\x7fELF\x02\x01\x01\0\r\n" }, undefined],
  ["nothing in a sound script", { dispatch: sound }, undefined],
])("a failed hook's diagnosis names %s", (_name, files, expected) => {
  expect(diagnose(folderOf(files), "dispatch", "/bin")).toEqual(expected);
});
