export interface StatusEntry {
  readonly current: string;
  readonly message?: string;
  /** As in `23 Mar 2024 12:36:37Z`. */
  readonly since?: string;
  readonly version?: string;
  /** Ours: the release of a machine's agent. */
  readonly "grigri-version"?: string;
  readonly life?: string;
}
