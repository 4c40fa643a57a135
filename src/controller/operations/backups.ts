export const backupOperations = {};
export const backupFeeds = {};
