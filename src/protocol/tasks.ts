export const taskCalls = {};
export type TaskResults = {};
export const taskStreams = {};
export type TaskEvents = {};
