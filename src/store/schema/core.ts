/** The controller's own tables, and those of machines, applications, storage and the firewall. */
export const coreSchema = `
  CREATE TABLE controllers (
    uuid TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, life TEXT NOT NULL CHECK (life IN ('alive', 'dying')),
    epoch BIGINT NOT NULL, ca_cert TEXT NOT NULL, cloud TEXT NOT NULL REFERENCES clouds, model_defaults JSON_TEXT NOT NULL
  );
  CREATE TABLE users (name TEXT NOT NULL PRIMARY KEY, password TEXT NOT NULL);
  CREATE TABLE definitions (name TEXT NOT NULL PRIMARY KEY, definition JSON_TEXT NOT NULL);
  CREATE TABLE defaults (
    cloud TEXT NOT NULL REFERENCES definitions, region TEXT NOT NULL, config JSON_TEXT NOT NULL,
    PRIMARY KEY (cloud, region)
  );
  CREATE TABLE credentials (
    cloud TEXT NOT NULL REFERENCES definitions, name TEXT NOT NULL, auth_type TEXT NOT NULL, sealed TEXT NOT NULL,
    PRIMARY KEY (cloud, name)
  );
  CREATE TABLE clouds (
    id TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL REFERENCES definitions, type TEXT NOT NULL,
    settings JSON_TEXT NOT NULL, credential TEXT, facts JSON_TEXT NOT NULL,
    FOREIGN KEY (name, credential) REFERENCES credentials
  );
  CREATE TABLE models (
    uuid TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, owner TEXT NOT NULL REFERENCES users,
    cloud TEXT NOT NULL REFERENCES clouds, is_controller BOOLEAN NOT NULL, since BIGINT NOT NULL,
    config JSON_TEXT NOT NULL, constraints TEXT NOT NULL, teardown JSON_TEXT, UNIQUE (owner, name)
  );
  CREATE TABLE reports (
    model TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, since BIGINT NOT NULL, notes JSON_TEXT NOT NULL,
    abandoned JSON_TEXT NOT NULL
  );

  CREATE TABLE counters (
    model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, next BIGINT NOT NULL, PRIMARY KEY (model_uuid, name)
  );
  CREATE TABLE charms (
    model_uuid TEXT NOT NULL REFERENCES models, sha256 TEXT NOT NULL, revision BIGINT NOT NULL,
    definition JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, sha256)
  );
  CREATE TABLE machines (
    model_uuid TEXT NOT NULL REFERENCES models, id TEXT NOT NULL, life TEXT NOT NULL CHECK (life IN ('alive', 'dying')),
    since BIGINT NOT NULL, base TEXT NOT NULL, constraints TEXT NOT NULL, purpose TEXT NOT NULL, tries BIGINT NOT NULL,
    placement TEXT, failure JSON_TEXT, instance TEXT, credential_hash TEXT, facts JSON_TEXT, keep_instance BOOLEAN NOT NULL,
    published JSON_TEXT, annotations JSON_TEXT NOT NULL,
    PRIMARY KEY (model_uuid, id), FOREIGN KEY (model_uuid, instance) REFERENCES attempts
  );
  CREATE INDEX machines_by_instance ON machines (model_uuid, instance);
  CREATE TABLE attempts (
    model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, machine TEXT,
    mark JSON_TEXT NOT NULL, token_hash TEXT, zone TEXT, instance_id TEXT, public_address TEXT,
    addresses JSON_TEXT NOT NULL, display_name TEXT, groups JSON_TEXT NOT NULL, listed BOOLEAN NOT NULL, started_at BIGINT,
    profiles JSON_TEXT NOT NULL, restart TEXT NOT NULL, fate JSON_TEXT, PRIMARY KEY (model_uuid, name),
    FOREIGN KEY (model_uuid, machine) REFERENCES machines, CHECK ((machine IS NULL) <> (fate IS NULL))
  );
  CREATE INDEX attempts_by_machine ON attempts (model_uuid, machine);
  CREATE TABLE applications (
    model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, life TEXT NOT NULL CHECK (life IN ('alive', 'dying')),
    charm TEXT NOT NULL, base TEXT NOT NULL, constraints TEXT NOT NULL, config JSON_TEXT NOT NULL,
    config_version BIGINT NOT NULL, exposed BOOLEAN NOT NULL, exposure JSON_TEXT NOT NULL, bindings JSON_TEXT NOT NULL,
    storage JSON_TEXT NOT NULL, trusted BOOLEAN NOT NULL, leader TEXT, term BIGINT NOT NULL,
    leader_settings JSON_TEXT NOT NULL, leader_version BIGINT NOT NULL, status JSON_TEXT, workload_version TEXT NOT NULL,
    origin JSON_TEXT, charm_revision BIGINT NOT NULL, charm_version BIGINT NOT NULL, force_units BOOLEAN NOT NULL,
    annotations JSON_TEXT NOT NULL,
    PRIMARY KEY (model_uuid, name), FOREIGN KEY (model_uuid, charm) REFERENCES charms,
    FOREIGN KEY (model_uuid, leader) REFERENCES units
  );
  CREATE INDEX applications_by_charm ON applications (model_uuid, charm);
  CREATE INDEX applications_by_leader ON applications (model_uuid, leader);
  CREATE TABLE refreshes (
    model_uuid TEXT NOT NULL, application TEXT NOT NULL, previous JSON_TEXT NOT NULL, config JSON_TEXT NOT NULL,
    is_rollback BOOLEAN NOT NULL, rollout JSON_TEXT, PRIMARY KEY (model_uuid, application),
    FOREIGN KEY (model_uuid, application) REFERENCES applications
  );
  CREATE TABLE pools (
    model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, provider TEXT NOT NULL,
    attributes JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, name)
  );
  CREATE TABLE storage (
    model_uuid TEXT NOT NULL REFERENCES models, id TEXT NOT NULL, kind TEXT NOT NULL, since BIGINT NOT NULL,
    pool JSON_TEXT NOT NULL, size BIGINT NOT NULL, unit TEXT, location TEXT NOT NULL, read_only BOOLEAN NOT NULL,
    told BOOLEAN NOT NULL, leaving BOOLEAN NOT NULL, used BOOLEAN NOT NULL, fate TEXT, failure JSON_TEXT,
    PRIMARY KEY (model_uuid, id), FOREIGN KEY (model_uuid, unit) REFERENCES units
  );
  CREATE INDEX storage_by_unit ON storage (model_uuid, unit);
  CREATE TABLE volumes (
    model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, storage TEXT, mark JSON_TEXT NOT NULL,
    volume_id TEXT, listed BOOLEAN NOT NULL, holds_data BOOLEAN NOT NULL, instance TEXT, attached JSON_TEXT,
    fate JSON_TEXT, PRIMARY KEY (model_uuid, name), FOREIGN KEY (model_uuid, storage) REFERENCES storage,
    CHECK ((storage IS NULL) <> (fate IS NULL))
  );
  CREATE INDEX volumes_by_storage ON volumes (model_uuid, storage);

  CREATE TABLE groups (
    model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, mark JSON_TEXT NOT NULL, group_id TEXT,
    complete BOOLEAN NOT NULL, rules JSON_TEXT NOT NULL, since BIGINT NOT NULL, PRIMARY KEY (model_uuid, name)
  );
  CREATE TABLE firewall_changes (
    model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, since BIGINT NOT NULL, change TEXT NOT NULL,
    reason TEXT NOT NULL, request_id TEXT, PRIMARY KEY (model_uuid, id)
  );
  CREATE TABLE repairs (
    model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, subject TEXT NOT NULL, loss TEXT NOT NULL,
    missing JSON_TEXT NOT NULL, last_seen BIGINT NOT NULL, since BIGINT NOT NULL, suspects JSON_TEXT NOT NULL,
    outcome JSON_TEXT, PRIMARY KEY (model_uuid, id)
  );
  CREATE TABLE trusted_runs (
    model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, unit TEXT NOT NULL, hook TEXT NOT NULL,
    since BIGINT NOT NULL, until BIGINT, PRIMARY KEY (model_uuid, id)
  );
`;
