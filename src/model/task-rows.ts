export const taskSpecs = {};
