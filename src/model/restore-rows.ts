/** The controller's own tables. */
export const restoreControllerSpecs = {};

/** Each model's. */
export const restoreSpecs = {};
