/** The annotations of a model and its units. Applications and machines have theirs in their own rows. */
import type { Strings } from "../base/records.ts";
import { spec } from "./table.ts";

/** `entity` is a unit's name, or empty for the model. */
export type AnnotationRow = Readonly<{ entity: string; data: Strings }>;

export const annotationSpecs = { annotations: spec<AnnotationRow>((row) => row.entity) };
