export const historyOperations = {};
export const historyFeeds = {};
