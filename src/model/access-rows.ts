/** The controller's own tables. */
export const accessControllerSpecs = {};

/** Each model's. */
export const accessSpecs = {};
