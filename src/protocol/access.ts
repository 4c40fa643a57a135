export const accessCalls = {};
export const accessStreams = {};
export type AccessResults = {};
export type AccessEvents = {};
