/** Neither table is loaded into memory. */
export const historySchema = `
  CREATE TABLE history (
    id INTEGER PRIMARY KEY, model_uuid TEXT NOT NULL REFERENCES models ON DELETE CASCADE, source TEXT NOT NULL,
    serial BIGINT NOT NULL, time BIGINT NOT NULL, actor TEXT NOT NULL, entities TEXT NOT NULL, what TEXT NOT NULL,
    why TEXT NOT NULL, UNIQUE (model_uuid, source, serial)
  );
  CREATE TABLE write_probe (id INTEGER PRIMARY KEY, count BIGINT NOT NULL);
`;
