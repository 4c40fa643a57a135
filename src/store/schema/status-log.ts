export const statusLogSchema = `
  CREATE TABLE status_logs (
    model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, page BIGINT NOT NULL,
    entries JSON_TEXT NOT NULL, lasting JSON_TEXT, PRIMARY KEY (model_uuid, kind, entity)
  );
  CREATE TABLE status_pages (
    model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, slot BIGINT NOT NULL,
    page BIGINT NOT NULL, entries JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, kind, entity, slot)
  );
`;
