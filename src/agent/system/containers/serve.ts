import { GrigriError } from "../../../base/errors.ts";
import type { Note } from "../../ports.ts";
import type { Layout } from "../layout.ts";

export async function serveLxd(_layout: Layout, _request: unknown, _note: Note): Promise<unknown> {
  throw new GrigriError("unsupported", "this agent cannot hold containers");
}
