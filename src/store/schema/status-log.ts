export const statusLogSchema = `
  CREATE TABLE past_statuses (
    model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, serial BIGINT NOT NULL,
    status TEXT NOT NULL, message TEXT NOT NULL, since BIGINT NOT NULL, PRIMARY KEY (model_uuid, kind, entity, serial)
  );
`;
