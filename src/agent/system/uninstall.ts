import { GrigriError } from "../../base/errors.ts";
import type { Layout } from "./layout.ts";

export async function uninstall(_layout: Layout): Promise<void> {
  throw new GrigriError("unsupported", "this agent cannot uninstall itself");
}
