export const showCalls = {};
export type ShowResults = {};
