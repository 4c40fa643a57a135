import { expect, test } from "vitest";
import { scrub } from "./scrub.ts";

const encoded = Buffer.from("#cloud-config\nbootcmd: [secret]\n".repeat(8)).toString("base64");
const key = "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNz\naC1rZXk=\n";

test.each([
  { name: "a known secret", text: "bad key s3cret!", shown: "bad key [hidden]!" },
  { name: "user data", text: `{'user_data': ['${encoded}']}`, shown: "{'user_data': ['[hidden]']}" },
  { name: "folded user data", text: `got\n${encoded.replaceAll(/.{76}/g, "$&\n")}\nend`, shown: "got\n[hidden]\nend" },
  {
    name: "a proxy's password",
    text: "via http://ann:p%40ss@proxy:3128/",
    shown: "via http://ann:[hidden]@proxy:3128/",
  },
  { name: "a password with an @", text: "ftp://ann:p@ss@proxy/", shown: "ftp://ann:[hidden]@proxy/" },
  { name: "a token for a user", text: "https://t0k@a ssh://ann@b", shown: "https://[hidden]@a ssh://ann@b" },
  { name: "a private key", text: `a ${key}-----END OPENSSH PRIVATE KEY----- b`, shown: "a [hidden] b" },
  { name: "a private key that is cut short", text: `a ${key}`, shown: "a [hidden]" },
])("hides $name", ({ text, shown }) => {
  expect(scrub(text, ["s3cret", ""])).toBe(shown);
});

test.each([
  ["JSON", String.raw`é'\"\\`],
  ["Python's JSON", String.raw`\u00e9'\"\\`],
  ["Python", String.raw`é\'"\\`],
  ["a shell's trace", `é'\\''"\\`],
  ["YAML", `é''"\\`],
  ["a URL", "%C3%A9'%22%5C"],
  ["base64", "w6knIlw"],
])("hides a known secret as %s spells it", (_, spelling) => {
  expect(scrub(`<${spelling}>`, [`é'"\\`])).toBe("<[hidden]>");
});

test("leaves ids and checksums", () => {
  const text = `req-5f1b2c3d-0000-4000-8000-0123456789ab: expected ${"ab".repeat(32)}`;
  expect(scrub(text)).toBe(text);
});
