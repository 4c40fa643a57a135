import type { Tools } from "./tool.ts";

export const resourceTools: Tools = {};
