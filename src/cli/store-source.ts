/** A name on the command line, looked up in its model's store. */
import { type Lookup, locate, lookUp, type Asked as Wanted } from "../client/charmhub/locate.ts";
import { readStoreName } from "../client/charmhub/names.ts";
import type { Located } from "../client/deploy-source.ts";
import type { ResourceChoices } from "../client/resources.ts";
import { openModel } from "./session.ts";
import { openStore } from "./store.ts";
import { warn } from "./terminal.ts";

export type Asked = Wanted & { readonly model: string | undefined };

export async function lookUpInStore(source: string, asked: Asked): Promise<Lookup> {
  const named = readStoreName(source, warn);
  const { connection, model } = await openModel(asked.model);
  return lookUp({ connection, model, store: await openStore(connection, model) }, named, asked);
}

export async function locateInStore(source: string, asked: Asked, choices: ResourceChoices): Promise<Located> {
  return locate(await lookUpInStore(source, asked), asked, choices);
}
