export const debuggingOperations = {};
export const debuggingFeeds = {};
