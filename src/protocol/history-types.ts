/** Juju's names for what `show-status-log` can show. Apart from the schemas, which the command line does not load. */
export const historyTypes = [
  "unit",
  "workload",
  "juju-unit",
  "machine",
  "juju-machine",
  "container",
  "juju-container",
  "application",
  "model",
] as const;

export type HistoryType = (typeof historyTypes)[number];
