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

/** Longer messages are cut, with a marker. */
export const longestLogMessage = 16_384;
