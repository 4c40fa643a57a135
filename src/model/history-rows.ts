/** The controller's own tables. */
export const historyControllerSpecs = {};

/** Each model's. */
export const historySpecs = {};
