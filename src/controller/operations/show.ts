export const showOperations = {};
