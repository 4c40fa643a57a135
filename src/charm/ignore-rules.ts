/** `.jujuignore`, which follows `.gitignore`: the last rule that matches a path decides. */

const defaults = `.git .svn .hg .bzr .tox __pycache__/ .DS_Store .jujuignore /.venv /build/ /*.charm`.split(" ");

type Test<T> = (item: T) => boolean;
/** Null matches any run of items. */
type Pattern<T> = readonly (Test<T> | null)[];

/** Returns only to the latest wildcard, so that no pattern takes exponential time, as a regular expression could. */
function matches<T>(pattern: Pattern<T>, items: readonly T[]): boolean {
  let [step, item] = [0, 0];
  let retry: { step: number; item: number } | undefined;
  while (item < items.length) {
    const test = pattern[step];
    if (test === null) retry = { step: ++step, item };
    else if (test?.(items[item] as T)) [step, item] = [step + 1, item + 1];
    else if (retry) [step, item] = [retry.step, ++retry.item];
    else return false;
  }
  return pattern.slice(step).every((test) => test === null);
}

function characterTest(token: string): Test<string> | null {
  if (token === "*") return null;
  if (token === "?") return () => true;
  const [, negated, members] = /^\[([!^]?)(.+)\]$/su.exec(token) ?? [];
  if (members === undefined) return (character) => character === token.replace(/^\\(?=.)/, "");
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gsu)];
  return (character) => ranges.some(([, from = "", to = from]) => from <= character && character <= to) === !negated;
}

function nameTest(glob: string): Test<string> | null {
  if (glob === "**") return null;
  const pattern = (glob.match(/\\.|\[[^\]]{1,200}\]|./gsu) ?? []).map(characterTest);
  return (name) => matches(pattern, [...name]);
}

/** Gives a test for paths relative to the charm. What is inside an ignored folder is not to be asked about. */
export function ignoreRules(jujuignore: string): (path: string, isFolder: boolean) => boolean {
  const lines = jujuignore.split("\n").map((line) => (line.trimEnd().endsWith("\\") ? line : line.trimEnd()));
  const rules = [...defaults, ...lines.filter((line) => line !== "" && !line.startsWith("#"))].map((line) => {
    const glob = line.replace(/^!/, "").replace(/\/$/, "");
    // A trailing "**" means everything inside the folder, but not the folder itself.
    const names = glob.replace(/\/\*\*$/, "/*/**").split("/");
    const pattern = (glob.includes("/") ? names.filter(Boolean) : ["**", glob]).map(nameTest);
    return { pattern, keeps: line.startsWith("!"), foldersOnly: line.endsWith("/") };
  });
  return (path, isFolder) => {
    const names = path.split("/");
    return rules.findLast((rule) => (isFolder || !rule.foldersOnly) && matches(rule.pattern, names))?.keeps === false;
  };
}
