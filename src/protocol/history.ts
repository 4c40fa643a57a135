export const historyCalls = {};
export const historyStreams = {};
export type HistoryResults = {};
export type HistoryEvents = {};
