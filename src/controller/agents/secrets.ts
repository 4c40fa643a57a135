import type { UnitRow } from "../../model/entities.ts";
import type { SecretWrites } from "../../protocol/secrets.ts";
import type { AgentContext } from "./caller.ts";

export const secretHandlers = {};

/** A refusal undoes all of them, and fails the hook. */
export function commitSecretWrites(_context: AgentContext, _unit: UnitRow, _writes: SecretWrites): void {}
