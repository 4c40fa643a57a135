// Follows pages of the manual as a reader would, in one shell, from the working folder: node scripts/follow.mjs PAGE...
//
// An `sh` block must succeed. In a `console` block, each "$ " command must print the lines below it, in that order, and
// fail only if one of them is an ERROR. There any number stands for any other, and "..." for any text. No other block
// is run. A question is answered with "demo", the name of the pages' controller.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @typedef {{ at: string, commands: string, shown?: string[] }} Step */

/** @param {string} page @returns {Step[]} */
function stepsOf(page) {
  const text = readFileSync(page, "utf8");
  return [...text.matchAll(/^```(sh|console)\n(.*?)^```$/gms)].flatMap(({ 1: kind, 2: body = "", index }) => {
    const at = `${page}:${text.slice(0, index).split("\n").length}`;
    // The tests are a stage of their own.
    if (kind === "sh") return { at, commands: body.replace(/^npm test\b/gm, ": $&").trimEnd() };
    const [, ...exchanges] = body.split(/^\$ /m).map((exchange) => exchange.trimEnd().split("\n"));
    return exchanges.map(([commands = "", ...shown]) => ({ at, commands, shown }));
  });
}

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** A transcript's output is kept in `file`. @param {Step} step @param {string} file */
function shellFor({ at, commands, shown }, file) {
  const announce = `at=${quoted(at)}; printf '\\n[%s]\\n%s\\n' "$at" ${quoted(commands)}`;
  if (!shown) return `${announce}\n{ ${commands}\n} <<<demo`;
  const wanted = shown.some((line) => line.startsWith("ERROR ")) ? "!= 0" : "== 0";
  const run = `status=0; { ${commands}\n} <<<demo >${quoted(file)} 2>&1 || status=$?`;
  return `${announce}\n${run}\ncat ${quoted(file)}\n[[ $status ${wanted} ]]`;
}

/** The first of the lines that the output lacks. @param {string[]} shown @param {string} output */
function missingFrom(shown, output) {
  const gist = (/** @type {string} */ line) => line.trim().replaceAll(/\s+/g, " ").replaceAll(/\d+/g, "0");
  const printed = output.split("\n").map(gist);
  return shown
    .filter((line) => !["", "..."].includes(line.trim()))
    .find((line) => {
      const parts = gist(line).split(/ ?\.\.\. ?/);
      const pattern = new RegExp(`^${parts.map((part) => part.replaceAll(/[^\w ]/g, "\\$&")).join(".*")}$`);
      return printed.splice(0, printed.findIndex((each) => pattern.test(each)) + 1).length === 0;
    });
}

const steps = process.argv.slice(2).flatMap(stepsOf);
const scratch = mkdtempSync(join(tmpdir(), "grigri-follow-"));
try {
  if (steps.length === 0) throw new Error("name the pages to follow; these have no commands");
  const outputOf = (/** @type {number} */ index) => join(scratch, `output-${index}`);
  // Left to itself, curl succeeds on an error page.
  writeFileSync(join(scratch, ".curlrc"), 'fail\nsilent\nshow-error\nnoproxy = "*"\nmax-time = 60\n');
  const prelude = `set -euo pipefail\ntrap 'echo "ERROR $at: a command did not end as the page says" >&2' ERR`;
  writeFileSync(join(scratch, "script"), [prelude, ...steps.map((step, i) => shellFor(step, outputOf(i)))].join("\n"));
  const env = { ...process.env, CURL_HOME: scratch };
  const { status } = spawnSync("bash", [join(scratch, "script")], { stdio: ["ignore", "inherit", "inherit"], env });
  if (status !== 0) throw new Error("the pages could not be followed to their end");
  for (const [index, { at, commands, shown }] of steps.entries()) {
    const missing = shown && missingFrom(shown, readFileSync(outputOf(index), "utf8"));
    if (missing) throw new Error(`${at}: "${commands}" did not print: ${missing}`);
  }
} catch (error) {
  console.error(`ERROR ${/** @type {Error} */ (error).message}`);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true });
}
