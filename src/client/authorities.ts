import { describeError } from "../base/errors.ts";
import type { ClientFiles } from "./files.ts";
import type { ControllerTarget } from "./target.ts";

/** A client whose files are read-only goes on, and is told again at its next call. */
export function learnAuthorities(
  files: ClientFiles,
  { controller, record }: ControllerTarget,
  caCert: string,
  warn: (text: string) => void,
): void {
  try {
    files.saveAuthorities(controller, record.uuid, caCert);
  } catch (error) {
    warn(`cannot save the new authority of controller "${controller}": ${describeError(error)}`);
  }
}
