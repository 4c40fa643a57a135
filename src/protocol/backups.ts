export const backupCalls = {};
export const backupStreams = {};
export type BackupResults = {};
export type BackupEvents = {};
