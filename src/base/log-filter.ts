/** Which entries `debug-log` shows. Patterns are compared as plain text, so none can be slow or mean more than it says. */
import { isAtLeast, type LogEntry, type LogLevel, labelsOf, lineage } from "./log.ts";
import { fitsPattern } from "./names.ts";

/** An entry must pass every filter. Within a list, one match is enough, and an empty list filters nothing. */
export interface LogFilter {
  readonly level?: LogLevel | undefined;
  /** Wall times in ms, by the clock of whoever wrote the entry. Both ends count. */
  readonly since?: number | undefined;
  readonly until?: number | undefined;
  /** Tags, or names of units, applications and machines. `*` stands for any text. */
  readonly include?: readonly string[];
  readonly exclude?: readonly string[];
  /** Each covers the modules below it. */
  readonly includeModules?: readonly string[];
  readonly excludeModules?: readonly string[];
  readonly includeLabels?: readonly string[];
  readonly excludeLabels?: readonly string[];
}

/** For each list of a filter. */
export const filterLimits = { patterns: 100, length: 256 };

export function logMatcher(filter: LogFilter): (entry: Omit<LogEntry, "message">) => boolean {
  const byEntity = sieve(filter.include, filter.exclude, entityTest);
  const byModule = sieve(filter.includeModules, filter.excludeModules, (name) => (of) => lineage(of).includes(name));
  const byLabel = sieve(filter.includeLabels, filter.excludeLabels, (label) => (of) => labelsOf(of).includes(label));
  const { since = Number.NEGATIVE_INFINITY, until = Number.POSITIVE_INFINITY } = filter;
  return ({ time, entity, level, module }) =>
    !(time < since || time > until) &&
    isAtLeast(level, filter.level ?? "TRACE") &&
    byEntity(entity) &&
    byModule(module) &&
    byLabel(module);
}

type Test = (text: string) => boolean;

const mostRemembered = 4096;

/** A log repeats a few entities and modules endlessly, so each is judged once. */
function sieve(include: readonly string[] = [], exclude: readonly string[] = [], testOf: (of: string) => Test): Test {
  if (include.length + exclude.length === 0) return () => true;
  const [wanted, unwanted] = [include.map(testOf), exclude.map(testOf)];
  const verdicts = new Map<string, boolean>();
  return (text) => {
    const known = verdicts.get(text);
    if (known !== undefined) return known;
    const passes = (wanted.length === 0 || wanted.some((test) => test(text))) && !unwanted.some((test) => test(text));
    if (verdicts.size >= mostRemembered) verdicts.clear();
    verdicts.set(text, passes);
    return passes;
  };
}

/** Tries each name that the entity goes by, since `machine-learning` could be a tag or an application. */
function entityTest(pattern: string): Test {
  return (tag) => {
    const [, application, unit] = /^unit-(.+)-(\d+)$/.exec(tag) ?? [];
    const names = [tag];
    if (application) names.push(application, `${application}/${unit}`);
    if (application && pattern.startsWith("application-")) names.push(`application-${application}`);
    if (tag.startsWith("machine-")) names.push(tag.slice("machine-".length).replaceAll("-", "/"));
    return names.some((name) => fitsPattern(pattern, name));
  };
}
