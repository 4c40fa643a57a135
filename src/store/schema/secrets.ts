export const secretSchema = `
  CREATE TABLE secrets (
    model_uuid TEXT NOT NULL REFERENCES models, id TEXT NOT NULL, owner TEXT NOT NULL, label TEXT NOT NULL,
    description TEXT NOT NULL, latest BIGINT NOT NULL, highest BIGINT NOT NULL, rotation TEXT, rotates BIGINT,
    rotating TEXT NOT NULL, auto_prune BOOLEAN NOT NULL, created BIGINT NOT NULL, updated BIGINT NOT NULL,
    PRIMARY KEY (model_uuid, id)
  );
  CREATE TABLE secret_revisions (
    model_uuid TEXT NOT NULL, secret TEXT NOT NULL, revision BIGINT NOT NULL, owner TEXT NOT NULL, sealed TEXT NOT NULL,
    expires BIGINT, reminder BIGINT, expired_due BOOLEAN NOT NULL, unused TEXT NOT NULL, created BIGINT NOT NULL,
    updated BIGINT NOT NULL, PRIMARY KEY (model_uuid, secret, revision), FOREIGN KEY (model_uuid, secret) REFERENCES secrets
  );
  CREATE TABLE secret_grants (
    model_uuid TEXT NOT NULL, id TEXT NOT NULL, secret TEXT NOT NULL, target TEXT NOT NULL, relation BIGINT,
    PRIMARY KEY (model_uuid, id), FOREIGN KEY (model_uuid, secret) REFERENCES secrets,
    FOREIGN KEY (model_uuid, relation) REFERENCES relations
  );
  CREATE INDEX secret_grants_by_secret ON secret_grants (model_uuid, secret);
  CREATE INDEX secret_grants_by_relation ON secret_grants (model_uuid, relation);
  CREATE TABLE secret_readers (
    model_uuid TEXT NOT NULL, secret TEXT NOT NULL, unit TEXT NOT NULL, label TEXT NOT NULL, tracked BIGINT,
    told BIGINT NOT NULL, PRIMARY KEY (model_uuid, secret, unit), FOREIGN KEY (model_uuid, secret) REFERENCES secrets,
    FOREIGN KEY (model_uuid, unit) REFERENCES units
  );
  CREATE INDEX secret_readers_by_unit ON secret_readers (model_uuid, unit);
`;
