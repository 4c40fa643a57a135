/** What a model's settings ask of each of its machines. */
export interface MachineSettings {
  readonly authorizedKeys: readonly string[];
}
