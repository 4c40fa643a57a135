import { accessSchema } from "./schema/access.ts";
import { annotationSchema } from "./schema/annotations.ts";
import { authoritySchema } from "./schema/authorities.ts";
import { coreSchema } from "./schema/core.ts";
import { historySchema } from "./schema/history.ts";
import { resourceSchema } from "./schema/resources.ts";
import { restoreSchema } from "./schema/restore.ts";
import { secretSchema } from "./schema/secrets.ts";
import { statusLogSchema } from "./schema/status-log.ts";
import { taskSchema } from "./schema/tasks.ts";
import { unitSchema } from "./schema/units.ts";

/**
 * The database's format is the number of these that it has had. Never edit one that was released: add another.
 * A column is the snake-case name of a row's field. JSON_TEXT and BOOLEAN tell the journal how to convert it.
 */
export const migrations: readonly string[] = [
  [
    coreSchema,
    unitSchema,
    secretSchema,
    taskSchema,
    resourceSchema,
    annotationSchema,
    accessSchema,
    authoritySchema,
    historySchema,
    restoreSchema,
    statusLogSchema,
  ].join("\n"),
];
