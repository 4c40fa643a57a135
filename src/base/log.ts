export const logLevels = ["TRACE", "DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] as const;
export type LogLevel = (typeof logLevels)[number];

export interface LogEntry {
  /** Wall time in ms. */
  readonly time: number;
  /** A tag: `unit-web-0`, `machine-3` or `controller-0`. */
  readonly entity: string;
  readonly level: LogLevel;
  /** Dotted, as in Juju: `unit.web/0.juju-log`, `juju.worker.provisioner`. */
  readonly module: string;
  readonly message: string;
}

/** Of the markers that stand for lost lines. `logging-config` never leaves them out. */
export const lossModule = "juju.logsender";

/** Longer messages are cut, with a marker. */
export const longestLogMessage = 16_384;

/** When several models' logs are read together, each entry says whose it is. */
export type ModelLogEntry = LogEntry & { readonly model?: string };

export function isAtLeast(level: LogLevel, lowest: LogLevel): boolean {
  return logLevels.indexOf(level) >= logLevels.indexOf(lowest);
}

export function isModuleName(name: string): boolean {
  return name.length <= 256 && name.split(".").every((part) => /^[\w/-]+$/.test(part));
}

/** `unit.web/0.install`, `unit.web/0`, `unit.web` and `unit`. */
export function lineage(module: string): string[] {
  const names = [module];
  for (let end = module.length - 1; end > 0; end--) {
    if (module[end] === "." || module[end] === "/") names.push(module.slice(0, end));
  }
  return names;
}

/** The labels that some line has. As in Juju, a label belongs to a module. */
export const logLabels: readonly string[] = ["http"];

export function labelsOf(module: string): readonly string[] {
  return module.startsWith("juju.") && module.endsWith(".http") ? ["http"] : [];
}

/** An entry with its place in a controller's log. */
export type StoredEntry = Readonly<{ id: number; entry: ModelLogEntry }>;
export type LogRange = Readonly<{ after: number; upTo: number; size: number; newestFirst?: boolean }>;
/** The last entry that a model's syslog receiver has, and how many later ones left the log before it got them. */
export type Forwarded = Readonly<{ id: number; dropped: number }>;
