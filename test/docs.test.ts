import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const manual = readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? join("docs", name) : []));
const proseOf = (page) => readFileSync(page, "utf8").replaceAll(/^ *```.*?^ *```$/gms, "");

function linksOf(page) {
  const links = proseOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]*))?\)/g);
  return Array.from(links, ([, path, anchor]) => ({ page, file: path ? join(dirname(page), path) : page, anchor }));
}

function anchorsOf(page) {
  const headings =
    proseOf(page)
      .toLowerCase()
      .match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) => heading.replaceAll(/[^\w -]/g, "").replaceAll(" ", "-"));
}

test("every link of the manual leads to a file, and to a heading in it", () => {
  const links = ["README.md", "CONTRIBUTING.md", "examples/scalable/README.md", ...manual].flatMap(linksOf);
  expect(
    links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor))),
  ).toEqual([]);
});

test("the README lists every page", () => {
  const listed = linksOf("README.md").map(({ file }) => file);
  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});
