export const statusLogSpecs = {};
