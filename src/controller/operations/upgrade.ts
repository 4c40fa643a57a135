export const upgradeOperations = {};
export const upgradeFeeds = {};
