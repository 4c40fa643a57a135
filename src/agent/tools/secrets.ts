import type { Tools } from "./tool.ts";

export const secretTools: Tools = {};
