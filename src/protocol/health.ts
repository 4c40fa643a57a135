export const healthCalls = {};
export const healthStreams = {};
export type HealthResults = {};
export type HealthEvents = {};
