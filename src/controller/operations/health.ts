export const healthOperations = {};
export const healthFeeds = {};
