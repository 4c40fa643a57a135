/** Actions, commands and reboots. A task names its unit and machine without a key, since it outlives them. */
export const taskSchema = `
  CREATE TABLE operations (
    model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, action TEXT NOT NULL, params JSON_TEXT NOT NULL,
    parallel BOOLEAN NOT NULL, execution_group TEXT NOT NULL, enqueued BIGINT NOT NULL, local JSON_TEXT,
    size BIGINT NOT NULL, PRIMARY KEY (model_uuid, id)
  );
  CREATE TABLE tasks (
    model_uuid TEXT NOT NULL, id BIGINT NOT NULL, operation BIGINT NOT NULL, machine TEXT NOT NULL, unit TEXT,
    status TEXT NOT NULL, run BIGINT, started BIGINT, completed BIGINT, message TEXT NOT NULL, results JSON_TEXT NOT NULL,
    PRIMARY KEY (model_uuid, id), FOREIGN KEY (model_uuid, operation) REFERENCES operations
  );
  CREATE INDEX tasks_by_operation ON tasks (model_uuid, operation);
  CREATE TABLE task_logs (
    model_uuid TEXT NOT NULL, task BIGINT NOT NULL, line BIGINT NOT NULL, time BIGINT NOT NULL, message TEXT NOT NULL,
    PRIMARY KEY (model_uuid, task, line), FOREIGN KEY (model_uuid, task) REFERENCES tasks
  );
  CREATE TABLE reboots (
    model_uuid TEXT NOT NULL, machine TEXT NOT NULL, boot TEXT NOT NULL, asked_by TEXT NOT NULL,
    PRIMARY KEY (model_uuid, machine), FOREIGN KEY (model_uuid, machine) REFERENCES machines
  );
`;
