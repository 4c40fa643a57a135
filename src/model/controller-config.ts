/** Juju's controller settings. grigri takes them with a warning, so that a file written for Juju still works. */
export const inertControllerKeys: readonly string[] = `agent-logfile-max-backups agent-logfile-max-size
  agent-ratelimit-max agent-ratelimit-rate allow-model-access api-port-open-delay application-resource-download-limit
  audit-log-capture-args audit-log-exclude-methods audit-log-max-backups audit-log-max-size auditing-enabled
  autocert-dns-name autocert-url caas-image-repo caas-operator-image-path controller-api-port
  controller-resource-download-limit features identity-public-key identity-url juju-db-snap-channel juju-ha-space
  juju-mgmt-space jujud-controller-snap-source login-token-refresh-url max-agent-state-size max-charm-state-size
  max-debug-log-duration max-prune-txn-batch-size max-prune-txn-passes max-txn-log-size metering-url
  migration-agent-wait-time model-logfile-max-backups model-logfile-max-size model-logs-size mongo-memory-profile
  prune-txn-query-count prune-txn-sleep-time public-dns-address query-tracing-enabled query-tracing-threshold
  set-numa-control-policy ssh-max-concurrent-connections ssh-server-port state-port`.split(/\s+/);
