export const refreshOperations = {};
