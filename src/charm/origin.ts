/** Where in the store a charm came from. Plain JSON, because it is stored. */
export interface Origin {
  readonly name: string;
  /** The store's id of the charm. */
  readonly id: string;
  /** The one that `refresh` follows, as in `latest/stable`. */
  readonly channel: string;
  readonly revision: number;
  readonly architecture: string;
}
