export const accessOperations = {};
export const accessFeeds = {};
