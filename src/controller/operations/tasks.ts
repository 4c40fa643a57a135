export const taskOperations = {};
export const taskFeeds = {};
