import { expect, test } from "vitest";
import { credentialSecrets, passwordsIn, redact } from "./redaction.ts";

test.each([
  ["saw hunter2.", ["hunter2"], "saw [hidden]."],
  ["abcdef", ["abcd", "cdef"], "[hidden]"],
  ["aHVudGVyMg==", ["hunter2"], "[hidden]=="],
  ['a%22b%20c a\\"b c', ['a"b c'], "[hidden] [hidden]"],
  ["then second", ["first\nsecond"], "then [hidden]"],
  ["via http://me:p@ss@proxy:3128/", [], "via http://[hidden]@proxy:3128/"],
  ["db_password=old 'token': 'a b'", [], "db_password=[hidden] 'token': [hidden]"],
  ["p@ss", passwordsIn("me:p%40ss@proxy:3128"), "[hidden]"],
  ["jane tok3n", credentialSecrets({ username: "jane", "maas-oauth": "a:tok3n:c" }), "jane [hidden]"],
  ["it is on", ["on", ""], "it is on"],
])("%s", (text, secrets, clean) => {
  expect(redact([text], secrets)).toEqual([clean]);
});
