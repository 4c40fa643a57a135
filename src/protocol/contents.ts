/** What a program that mirrors a model needs beside its status, and the notes and charms that it leaves there. */
import * as z from "zod";
import type { Strings } from "../base/records.ts";
import type { Values } from "../base/tasks.ts";
import type { CharmDefinition, Config, Endpoint } from "../charm/definition.ts";
import { mapOf } from "./collections.ts";
import { model, sha256, text } from "./fields.ts";
import type { Changed } from "./results.ts";
import type { StatusDocument } from "./status.ts";
import type { TaskReport } from "./tasks.ts";

export const contentLimits = {
  /** Keys and values of one entity's annotations. */
  annotationCharacters: 64 * 2 ** 10,
  /** For one model. A further one takes the place of the oldest. */
  unusedCharms: 100,
  /** Keys of one model's configuration that are not settings. */
  freeformKeys: 50,
} as const;

/** An application, a unit or a machine; or if empty, the model. */
const entity = text.default("");

export const contentCalls = {
  "model-contents": z.object({ model }),
  annotations: z.object({ model, entity }),
  /** An empty value removes its key. */
  "set-annotations": z.object({ model, entity, set: mapOf(text.min(1), z.string()) }),
  /** Gives an uploaded archive its URL in the model, before any application has it. */
  "add-charm": z.object({ model, charm: sha256 }),
  "show-charm": z.object({ model, url: text }),
};

export const contentStreams = {
  /** All of the model now, and again after each change. Never ends. */
  "watch-model": z.object({ model }),
};

export type RelationEnd = Readonly<{ application: string; endpoint: Endpoint }>;

export interface ModelContents {
  readonly applications: Readonly<
    Record<string, Readonly<{ charmUrl: string; subordinate: boolean; constraints: string; config: Config }>>
  >;
  /** A peer relation has one end. */
  readonly relations: readonly Readonly<{ id: number; key: string; dying: boolean; ends: readonly RelationEnd[] }>[];
}

export type TaskSummary = Omit<TaskReport, "log"> & Readonly<{ action: string; params: Values; enqueued: number }>;

export interface WholeModel extends ModelContents {
  readonly model: Readonly<{
    uuid: string;
    owner: string;
    controllerUuid: string;
    isController: boolean;
    dying: boolean;
    constraints: string;
    config: Config;
  }>;
  readonly status: Pick<StatusDocument, "model" | "machines" | "applications">;
  readonly tasks: readonly TaskSummary[];
  /** By entity, for those that have any. */
  readonly annotations: Readonly<Record<string, Strings>>;
}

export type KnownCharm = Readonly<{ url: string; sha256: string; revision: number; definition: CharmDefinition }>;

export interface ContentResults {
  "model-contents": ModelContents;
  annotations: Strings;
  "set-annotations": Changed;
  "add-charm": Changed & { readonly url: string };
  "show-charm": KnownCharm;
}

export interface ContentEvents {
  "watch-model": WholeModel;
}

/** With the names or ids of what the call made. */
export type Added = Changed & { readonly added: readonly string[] };
