export const debuggingCalls = {};
export const debuggingStreams = {};
export type DebuggingResults = {};
export type DebuggingEvents = {};
