export const refreshCalls = {};
export type RefreshResults = {};
