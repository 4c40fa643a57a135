import { deployBundle } from "./deploy-bundle.ts";

export const bundleOperations = { "deploy-bundle": deployBundle };
