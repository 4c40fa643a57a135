export const upgradeCalls = {};
export const upgradeStreams = {};
export type UpgradeResults = {};
export type UpgradeEvents = {};
