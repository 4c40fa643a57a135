import { describeError } from "../base/errors.ts";
import type { ControllerNews } from "./connection.ts";
import type { ClientFiles } from "./files.ts";
import type { ControllerTarget } from "./target.ts";

/** A client whose files are read-only goes on, and is told again by its next connection. */
export function saveNews(
  files: ClientFiles,
  { controller, record }: ControllerTarget,
  { caCert, addresses }: ControllerNews,
  warn: (text: string) => void,
): void {
  try {
    if (caCert) files.saveAuthorities(controller, record.uuid, caCert);
    if (addresses) files.saveAddresses(controller, record.uuid, addresses);
  } catch (error) {
    const what = caCert ? "new authority" : "addresses";
    warn(`cannot save the ${what} of controller "${controller}": ${describeError(error)}`);
  }
}
