export const resourceSpecs = {};
