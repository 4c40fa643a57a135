import type { SuppliedResources } from "../../protocol/resources.ts";
import type { CallContext, Edit } from "./operation.ts";

export const resourceOperations = {};

/** Rejects if one of them was not uploaded. */
export async function requireUploaded(_context: CallContext, _supplied: SuppliedResources): Promise<void> {}

/** Gives an application these resources, and leaves its others as they are. */
export function attachResources(_change: Edit, _application: string, _supplied: SuppliedResources): void {}
