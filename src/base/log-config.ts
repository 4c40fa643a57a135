/** `logging-config`: the lowest level that a model's log keeps of each module. */
import { GrigriError } from "./errors.ts";
import { isAtLeast, isModuleName, type LogLevel, labelsOf, lineage, logLabels, logLevels } from "./log.ts";
import { suggest } from "./suggest.ts";

const root = "<root>";
const defaultLevel = "INFO";
const mostNames = 100;
/** Accepted so that a Juju's settings carry over. */
const idleLabels = ["#metrics", "#charmhub", "#cmr", "#cmr-auth", "#secrets"];
const labels = [...logLabels.map((label) => `#${label}`), ...idleLabels];

export const defaultLoggingConfig = `${root}=${defaultLevel}`;

export class LoggingConfig {
  readonly #levels = new Map<string, LogLevel>([[root, defaultLevel]]);
  readonly #lowest: LogLevel;

  /** Of two pairs with one name, the later counts. */
  constructor(text: string) {
    for (const pair of text.split(/[;:]/)) {
      if (pair.trim() !== "") this.#levels.set(...readPair(pair.trim()));
      if (this.#levels.size > mostNames) refuse(`it has more than ${mostNames} names`, "name their parent modules");
    }
    const inUse = [...this.#levels.values()];
    this.#lowest = logLevels.find((level) => inUse.includes(level)) ?? defaultLevel;
  }

  /** A module's own level counts first, then its label's, then its nearest parent's. */
  keeps(level: LogLevel, module: string): boolean {
    if (!isAtLeast(level, this.#lowest)) return false;
    const names = [module, ...labelsOf(module).map((label) => `#${label}`), ...lineage(module)];
    const nearest = names.find((name) => this.#levels.has(name)) ?? root;
    return isAtLeast(level, this.#levels.get(nearest) ?? defaultLevel);
  }

  toString(): string {
    return [...this.#levels].map(([name, level]) => `${name}=${level}`).join(";");
  }

  get warnings(): string[] {
    const idle = idleLabels.filter((label) => this.#levels.has(label));
    return idle.map((label) => `logging-config: ${label} has no effect, since no line has that label`);
  }
}

function readPair(pair: string): [string, LogLevel] {
  const parts = pair.split("=").map((part) => part.trim());
  if (parts.length > 2) refuse(`"${pair}" is not NAME=LEVEL`, 'put ";" between pairs, as in "<root>=INFO;unit=DEBUG"');
  const [given = "", word = ""] = parts.length === 1 ? [root, pair] : parts;
  const [name, upper] = [given.toLowerCase(), word.toUpperCase()];
  if (name.startsWith("#")) {
    if (!labels.includes(name)) refuse(`"${given}" is not a label`, suggest(name, labels));
  } else if (name !== root && !isModuleName(name)) {
    refuse(`"${given}" is not a module`, `give ${root}, #http or a dotted name, as in juju.provider or unit.web/0`);
  }
  const level = upper === "WARN" ? "WARNING" : logLevels.find((each) => each === upper);
  return [name, level ?? refuse(`"${word}" is not a level`, suggest(upper, logLevels))];
}

function refuse(reason: string, hint: string | undefined): never {
  throw new GrigriError("invalid", `cannot set logging-config: ${reason}`, { hint });
}
