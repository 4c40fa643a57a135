export const secretSpecs = {};
