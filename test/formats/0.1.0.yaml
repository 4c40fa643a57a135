# What grigri 0.1.0 stores, by path. Written by write.ts; the keys are throw-away ones.
controller/model.sql: |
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
  CREATE TABLE units (
      model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, application TEXT NOT NULL, machine TEXT NOT NULL,
      life TEXT NOT NULL CHECK (life IN ('alive', 'dying')), force BOOLEAN NOT NULL, stage TEXT NOT NULL,
      told JSON_TEXT NOT NULL, failure JSON_TEXT, grace_spent BOOLEAN NOT NULL, last_run BIGINT NOT NULL,
      checked_at BIGINT NOT NULL, since BIGINT NOT NULL, workload JSON_TEXT, ports JSON_TEXT NOT NULL, principal TEXT,
      PRIMARY KEY (model_uuid, name), FOREIGN KEY (model_uuid, application) REFERENCES applications,
      FOREIGN KEY (model_uuid, machine) REFERENCES machines, FOREIGN KEY (model_uuid, principal) REFERENCES units
    );
  CREATE INDEX units_by_application ON units (model_uuid, application);
  CREATE INDEX units_by_machine ON units (model_uuid, machine);
  CREATE INDEX units_by_principal ON units (model_uuid, principal);
  CREATE TABLE unit_states (
      model_uuid TEXT NOT NULL, unit TEXT NOT NULL, data JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, unit),
      FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE TABLE relations (
      model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, life TEXT NOT NULL CHECK (life IN ('alive', 'dying')),
      since BIGINT NOT NULL, interface TEXT NOT NULL, provider TEXT NOT NULL, provider_endpoint TEXT NOT NULL,
      requirer TEXT NOT NULL, requirer_endpoint TEXT NOT NULL, scope TEXT NOT NULL, PRIMARY KEY (model_uuid, id),
      UNIQUE (model_uuid, provider, provider_endpoint, requirer, requirer_endpoint),
      FOREIGN KEY (model_uuid, provider) REFERENCES applications, FOREIGN KEY (model_uuid, requirer) REFERENCES applications
    );
  CREATE INDEX relations_by_requirer ON relations (model_uuid, requirer);
  CREATE TABLE members (
      model_uuid TEXT NOT NULL, relation BIGINT NOT NULL, unit TEXT NOT NULL, created BOOLEAN NOT NULL,
      known JSON_TEXT NOT NULL, known_application BIGINT NOT NULL, PRIMARY KEY (model_uuid, relation, unit),
      FOREIGN KEY (model_uuid, relation) REFERENCES relations, FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE INDEX members_by_unit ON members (model_uuid, unit);
  CREATE TABLE bags (
      model_uuid TEXT NOT NULL, relation BIGINT NOT NULL, owner TEXT NOT NULL, family TEXT, data JSON_TEXT NOT NULL,
      version BIGINT NOT NULL, PRIMARY KEY (model_uuid, relation, owner), FOREIGN KEY (model_uuid, relation) REFERENCES relations
    );
  CREATE TABLE runs (
      model_uuid TEXT NOT NULL, machine TEXT NOT NULL, id BIGINT NOT NULL, unit TEXT NOT NULL, delivery JSON_TEXT NOT NULL,
      started_at BIGINT NOT NULL, PRIMARY KEY (model_uuid, machine), FOREIGN KEY (model_uuid, machine) REFERENCES machines,
      FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE INDEX runs_by_unit ON runs (model_uuid, unit);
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
  CREATE TABLE resources (
      model_uuid TEXT NOT NULL, application TEXT NOT NULL, name TEXT NOT NULL, content JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, application, name), FOREIGN KEY (model_uuid, application) REFERENCES applications
    );
  CREATE TABLE unit_resources (
      model_uuid TEXT NOT NULL, unit TEXT NOT NULL, name TEXT NOT NULL, content JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, unit, name), FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE TABLE accounts (
      name TEXT NOT NULL PRIMARY KEY REFERENCES users, display_name TEXT NOT NULL, disabled BOOLEAN NOT NULL,
      since BIGINT NOT NULL, last_login BIGINT, invitation JSON_TEXT
    );
  CREATE TABLE sessions (
      hash TEXT NOT NULL PRIMARY KEY, account TEXT NOT NULL REFERENCES accounts, since BIGINT NOT NULL
    );
  CREATE TABLE grants (
      account TEXT NOT NULL REFERENCES accounts, scope TEXT NOT NULL, target TEXT NOT NULL, level TEXT NOT NULL,
      PRIMARY KEY (account, scope, target)
    );
  CREATE TABLE credential_owners (
      cloud TEXT NOT NULL, name TEXT NOT NULL, account TEXT NOT NULL REFERENCES accounts, PRIMARY KEY (cloud, name),
      FOREIGN KEY (cloud, name) REFERENCES credentials
    );
  CREATE TABLE blocks (
      model_uuid TEXT NOT NULL REFERENCES models, commands TEXT NOT NULL, message TEXT NOT NULL,
      PRIMARY KEY (model_uuid, commands)
    );
  CREATE TABLE history (
      id INTEGER PRIMARY KEY, model_uuid TEXT NOT NULL REFERENCES models ON DELETE CASCADE, source TEXT NOT NULL,
      serial BIGINT NOT NULL, time BIGINT NOT NULL, actor TEXT NOT NULL, entities TEXT NOT NULL, what TEXT NOT NULL,
      why TEXT NOT NULL, UNIQUE (model_uuid, source, serial)
    );
  CREATE TABLE write_probe (id INTEGER PRIMARY KEY, count BIGINT NOT NULL);
  CREATE TABLE restores (
      model_uuid TEXT PRIMARY KEY REFERENCES models, epoch BIGINT NOT NULL, accepted BOOLEAN NOT NULL,
      machines JSON_TEXT NOT NULL, instances JSON_TEXT NOT NULL, volumes JSON_TEXT NOT NULL
    );
  CREATE TABLE past_statuses (
      model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, serial BIGINT NOT NULL,
      status TEXT NOT NULL, message TEXT NOT NULL, since BIGINT NOT NULL, PRIMARY KEY (model_uuid, kind, entity, serial)
    );
  INSERT INTO "controllers" VALUES ('47e1f189-34d4-45b4-8906-3618831afa54', 'kept', 'alive', 1, '-----BEGIN CERTIFICATE-----
  MIIB2TCCAX6gAwIBAgIRAT8RjGX//efvrNogkoErIJMwCgYIKoZIzj0EAwIwSjEP
  MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNDdlMWYxODktMzRk
  NC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MB4XDTI2MTIxODIxMTc0OVoXDTQ2MTIy
  MDIxMTc0OVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
  NDdlMWYxODktMzRkNC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MFkwEwYHKoZIzj0C
  AQYIKoZIzj0DAQcDQgAEbOGmWvwzMgeBVZrsT2W6Ya+GqblXXScB3Ch1sRaNXh8J
  mWbkQ9xNL50uRbwJ1miivIFHHa7VIO1JPemc1EIkuaNFMEMwEgYDVR0TAQH/BAgw
  BgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFMxPV0eSbP0qLVUJ7wGL
  R1f8nHmOMAoGCCqGSM49BAMCA0kAMEYCIQCm3oaqUpsoKhl4720qLPVm7phV7HZD
  cuUOL7Rg5iCPPwIhAJ2mQ1GKD1T+SYwHXROVv7FXu8yP5hUPYv3qyJ2IidpY
  -----END CERTIFICATE-----
  ', 'local', '{}');
  INSERT INTO "users" VALUES ('admin', 'sha256:af9388fd308e69ae8a501335fb53fbcb53bb77f6d5b8c3da4193a6dfa5e5f362');
  INSERT INTO "definitions" VALUES ('local', '{"type":"local","authTypes":["empty"],"endpoint":"","regions":[{"name":"localhost","endpoint":""}],"config":{},"caCertificates":[]}');
  INSERT INTO "clouds" VALUES ('local', 'local', 'local', '{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]","identity":"local:/fixture/data/local/kept/machines"}', NULL, '{"identity":"local:/fixture/data/local/kept/machines","bases":["debian@12"],"architecture":"amd64","constraints":["arch"],"zones":[],"isolated":false}');
  INSERT INTO "models" VALUES ('0758e9f3-fe8f-4dbc-84c4-4dcbf2aee90f', 'controller', 'admin', 'local', 1, 1798233471197, '{}', '', NULL);
  INSERT INTO "models" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'shop', 'admin', 'local', 0, 1798233471941, '{}', '', NULL);
  INSERT INTO "counters" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'charm recorder', 1);
  INSERT INTO "counters" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'relation', 3);
  INSERT INTO "counters" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'machine', 1);
  INSERT INTO "counters" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'unit db', 1);
  INSERT INTO "counters" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'unit web', 1);
  INSERT INTO "counters" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'run', 17);
  INSERT INTO "counters" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'secret bytes', 187);
  INSERT INTO "counters" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'task', 2);
  INSERT INTO "charms" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 0, '{"name":"recorder","summary":"Writes down its hooks","description":"For tests. All units of a machine share one journal, which outlasts them.","subordinate":false,"kubernetes":false,"endpoints":[{"name":"out","role":"provider","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"in","role":"requirer","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"peer","role":"peer","interface":"recorded-peer","scope":"global","limit":null,"optional":false},{"name":"juju-info","role":"provider","interface":"juju-info","scope":"global","limit":null,"optional":false}],"extraBindings":[],"bases":[],"storage":[],"resources":[],"unmetAssumptions":[],"options":{"script":{"type":"string","default":"","description":"Shell text that every hook runs, with the functions of dispatch."},"value":{"type":"string","default":"","description":"Something to change."}},"actions":{},"lxdProfile":null,"revision":0}');
  INSERT INTO "machines" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', '0', 'alive', 1798233481492, 'debian@12', '', 'units', 1, NULL, NULL, 'grigri-d26883-0-2591a3', 'ecfb3b95089ccd8e61ee0acd484541186fa68bc027fef3dd58803b9dcef8b438', '{"boot":"8d694cda-f055-4fbf-b8ac-6d396eb5b1d5","hostname":"host","cores":2,"memory":24102,"interfaces":[{"name":"lo","mac":"00:00:00:00:00:00","address":"127.0.0.1","cidr":"127.0.0.0/8"}],"agent":{"version":"0.1.0","sha256":"258dc2888a395a703383195d3c824b44cc9ae34b3ff2e2c8dca06b4abbd9a2cf"}}', 0, NULL, '{}');
  INSERT INTO "attempts" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'grigri-d26883-0-2591a3', '0', '{"version":1,"controller":"47e1f189-34d4-45b4-8906-3618831afa54","model":"894fc4f0-f499-4ca7-8617-f68291d26883","machine":"0","attempt":"2591a3","name":"grigri-d26883-0-2591a3"}', NULL, NULL, 'local-5a9e195f3347', NULL, '[]', NULL, '[]', 1, NULL, '{"asked":{},"pending":[]}', 'none', NULL);
  INSERT INTO "applications" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'db', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":"on start status-set active"}', 0, 0, '{}', '{}', '{}', 0, 'db/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "applications" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'web', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":""}', 0, 0, '{}', '{}', '{}', 0, 'web/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "units" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'db/0', 'db', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"8d694cda-f055-4fbf-b8ac-6d396eb5b1d5","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 16, 1798233475143, 1798233481928, '{"status":"active","message":"","since":1798233475119,"byCharm":true}', '[]', NULL);
  INSERT INTO "units" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'web/0', 'web', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"8d694cda-f055-4fbf-b8ac-6d396eb5b1d5","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 15, 1798233475209, 1798233475547, '{"status":"unknown","message":"","since":1798233475214,"byCharm":false}', '[]', NULL);
  INSERT INTO "relations" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 0, 'alive', 1798233472664, 'recorded-peer', 'db', 'peer', 'db', 'peer', 'global');
  INSERT INTO "relations" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 1, 'alive', 1798233473482, 'recorded-peer', 'web', 'peer', 'web', 'peer', 'global');
  INSERT INTO "relations" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 2, 'alive', 1798233473983, 'recorded', 'db', 'out', 'web', 'in', 'global');
  INSERT INTO "members" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 0, 'db/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 2, 'db/0', 1, '{"web/0":1}', 0);
  INSERT INTO "members" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 1, 'web/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 2, 'web/0', 1, '{"db/0":1}', 0);
  INSERT INTO "bags" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 0, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 2, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 1, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 2, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "secrets" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'b769fa2e8bbf3b59ed10', '<model>', 'key', '', 1, 1, NULL, NULL, 'no', 0, 1798233474469, 1798233474469);
  INSERT INTO "secret_revisions" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'b769fa2e8bbf3b59ed10', 1, '<model>', 'v1:Gs4KtXseMj9WbcbRCUGZ8FpmMVEX9VZMw/YfaN2ZlfRj7j1JzudfhFVC0ix5cFciMEZWFcWJYtyvY6YUC5ZGYQMBbF58tSPtPw2y/8cmPuSdAzv1JiCywRaftSfTqgCy6pVRWmTwClvSsuTX9WH3OHkpbNEuTB6G955vHl1aNYXiRU1cToTsCz8H', NULL, NULL, 0, 'no', 1798233474469, 1798233474469);
  INSERT INTO "operations" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 1, 'juju-exec', '{"command":"sleep 600","timeout":0}', 1, '', 1798233481919, NULL, 35);
  INSERT INTO "tasks" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 2, 1, '0', 'db/0', 'running', 16, 1798233481928, NULL, '', '{}');
  INSERT INTO "accounts" VALUES ('admin', 'admin', 0, 1798233471197, NULL, NULL);
  INSERT INTO "grants" VALUES ('admin', 'controller', '', 'superuser');
  INSERT INTO "grants" VALUES ('admin', 'model', '0758e9f3-fe8f-4dbc-84c4-4dcbf2aee90f', 'admin');
  INSERT INTO "grants" VALUES ('admin', 'model', '894fc4f0-f499-4ca7-8617-f68291d26883', 'admin');
  INSERT INTO "history" VALUES (1, '894fc4f0-f499-4ca7-8617-f68291d26883', 'user', 1, 1798233471941, 'admin', '  ', 'Added model "shop"', 'add-model');
  INSERT INTO "history" VALUES (2, '894fc4f0-f499-4ca7-8617-f68291d26883', 'user', 2, 1798233472664, 'admin', ' db ', 'Deployed "db" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (3, '894fc4f0-f499-4ca7-8617-f68291d26883', 'user', 3, 1798233472664, 'admin', ' db/0 0 ', 'Added unit db/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (4, '894fc4f0-f499-4ca7-8617-f68291d26883', 'grigri', 1, 1798233472694, '', ' 0 ', 'machine 0: creating grigri-d26883-0-2591a3', 'it has no instance');
  INSERT INTO "history" VALUES (5, '894fc4f0-f499-4ca7-8617-f68291d26883', 'grigri', 2, 1798233472848, '', ' 0 ', 'machine 0: starting grigri-d26883-0-2591a3', 'it was made, but is not running');
  INSERT INTO "history" VALUES (6, '894fc4f0-f499-4ca7-8617-f68291d26883', 'user', 4, 1798233473482, 'admin', ' web ', 'Deployed "web" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (7, '894fc4f0-f499-4ca7-8617-f68291d26883', 'user', 5, 1798233473482, 'admin', ' web/0 0 ', 'Added unit web/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (8, '894fc4f0-f499-4ca7-8617-f68291d26883', 'grigri', 3, 1798233473638, '', ' 0 ', 'machine 0: started', 'its agent has enrolled from grigri-d26883-0-2591a3');
  INSERT INTO "history" VALUES (9, '894fc4f0-f499-4ca7-8617-f68291d26883', 'grigri', 4, 1798233473673, '', ' db ', 'application db: making db/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (10, '894fc4f0-f499-4ca7-8617-f68291d26883', 'grigri', 5, 1798233473673, '', ' web ', 'application web: making web/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (11, '894fc4f0-f499-4ca7-8617-f68291d26883', 'user', 6, 1798233473983, 'admin', ' web db ', 'Integrated web:in with db:out', 'integrate');
  INSERT INTO "history" VALUES (12, '894fc4f0-f499-4ca7-8617-f68291d26883', 'user', 7, 1798233474469, 'admin', '  ', 'Added secret "key"', 'add-secret');
  INSERT INTO "history" VALUES (13, '894fc4f0-f499-4ca7-8617-f68291d26883', 'charm', 1, 1798233475119, 'db/0', ' db/0 ', 'unit db/0: active', '');
  INSERT INTO "history" VALUES (14, '894fc4f0-f499-4ca7-8617-f68291d26883', 'user', 8, 1798233481919, 'admin', ' db/0 ', 'Started a command on db/0, as operation 1', 'exec');
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'application', 'db', 1, 'unset', '', 1798233472664);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-machine', '0', 1, 'pending', '', 1798233472664);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'machine', '0', 1, 'pending', '', 1798233472664);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 1, 'allocating', '', 1798233472664);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'workload', 'db/0', 1, 'waiting', 'waiting for machine', 1798233472664);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'machine', '0', 2, 'allocating', 'starting grigri-d26883-0-2591a3', 1798233472692);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'application', 'web', 1, 'unset', '', 1798233473482);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 1, 'allocating', '', 1798233473482);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'workload', 'web/0', 1, 'waiting', 'waiting for machine', 1798233473482);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-machine', '0', 2, 'started', '', 1798233473638);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'machine', '0', 3, 'running', 'Running', 1798233473638);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'workload', 'db/0', 2, 'waiting', 'agent initialising', 1798233473638);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'workload', 'web/0', 2, 'waiting', 'agent initialising', 1798233473638);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 2, 'executing', 'running install hook', 1798233473673);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'workload', 'db/0', 3, 'maintenance', 'installing charm software', 1798233473673);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 3, 'executing', 'running peer-relation-created hook', 1798233474336);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 2, 'executing', 'running install hook', 1798233474127);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'workload', 'web/0', 3, 'maintenance', 'installing charm software', 1798233474127);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 3, 'executing', 'running peer-relation-created hook', 1798233474434);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 4, 'executing', 'running out-relation-created hook', 1798233474581);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 4, 'executing', 'running in-relation-created hook', 1798233474646);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 5, 'executing', 'running leader-elected hook', 1798233474715);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 5, 'executing', 'running leader-elected hook', 1798233474790);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 6, 'executing', 'running config-changed hook', 1798233474851);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 6, 'executing', 'running config-changed hook', 1798233474975);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 7, 'executing', 'running start hook', 1798233475041);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 7, 'executing', 'running start hook', 1798233475149);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'workload', 'db/0', 4, 'active', '', 1798233475119);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 8, 'executing', 'running out-relation-joined hook for web/0', 1798233475214);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 8, 'executing', 'running in-relation-joined hook for db/0', 1798233475300);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'workload', 'web/0', 4, 'unknown', '', 1798233475214);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 9, 'executing', 'running out-relation-changed hook for web/0', 1798233475428);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 9, 'executing', 'running in-relation-changed hook for db/0', 1798233475490);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 10, 'idle', '', 1798233475482);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'web/0', 10, 'idle', '', 1798233475547);
  INSERT INTO "past_statuses" VALUES ('894fc4f0-f499-4ca7-8617-f68291d26883', 'juju-unit', 'db/0', 11, 'executing', 'running action juju-exec', 1798233481928);
  PRAGMA user_version = 1;
controller/logs.sql: |
  CREATE TABLE entries (
      id INTEGER PRIMARY KEY, model TEXT NOT NULL, stored INTEGER NOT NULL, level INTEGER NOT NULL,
      time REAL NOT NULL, entity TEXT NOT NULL, module TEXT NOT NULL, message TEXT NOT NULL
    ) STRICT;
  CREATE INDEX entries_by_model ON entries (model, id, level);
  INSERT INTO "entries" VALUES (1, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233472717, 2, 1798233472694.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: creating grigri-d26883-0-2591a3: it has no instance');
  INSERT INTO "entries" VALUES (2, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233472847, 2, 1798233472847.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: record instance grigri-d26883-0-2591a3: the cloud lists it');
  INSERT INTO "entries" VALUES (3, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233472848, 2, 1798233472848.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: starting grigri-d26883-0-2591a3: it was made, but is not running');
  INSERT INTO "entries" VALUES (4, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233473673, 2, 1798233473673.0, 'controller-0', 'juju.worker.leadership', 'application db: making db/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (5, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233473673, 2, 1798233473673.0, 'controller-0', 'juju.worker.leadership', 'application web: making web/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (6, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233473684, 2, 1798233473684.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (7, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474130, 2, 1798233474130.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (8, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474336, 2, 1798233474336.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (9, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474434, 2, 1798233474434.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (10, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474581, 2, 1798233474581.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (11, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474646, 2, 1798233474646.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (12, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474715, 2, 1798233474715.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (13, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474790, 2, 1798233474790.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (14, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474851, 2, 1798233474851.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (15, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233474975, 2, 1798233474975.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (16, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233475041, 2, 1798233475041.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (17, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233475149, 2, 1798233475149.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (18, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233475219, 2, 1798233475219.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-joined hook for web/0: web/0 has entered the relation');
  INSERT INTO "entries" VALUES (19, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233475300, 2, 1798233475300.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-joined hook for db/0: db/0 has entered the relation');
  INSERT INTO "entries" VALUES (20, '894fc4f0-f499-4ca7-8617-f68291d26883', 1798233475428, 2, 1798233475428.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-changed hook for web/0: web/0 has just joined');
  PRAGMA user_version = 1;
controller/sealed.txt: v1:fWbPiPkDGHQD4jlgMiK2ZqaVAk1nFl+2zsGaHaUYj7LUUQ==
client/accounts.yaml: |
  grigri-format: 1
  controllers:
    kept:
      user: admin
      password: c790ab5d903ecc116402b8e04551b09f425fcbfa4c718270
      last-known-access: superuser
client/clouds.yaml: |
  grigri-format: 1
  clouds:
    rack:
      type: maas
      auth-types:
      - oauth1
      endpoint: http://192.0.2.1/MAAS
client/controllers.yaml: |
  grigri-format: 1
  controllers:
    kept:
      uuid: "47e1f189-34d4-45b4-8906-3618831afa54"
      api-endpoints: ["127.0.0.1:17070"]
      ca-cert: |
        -----BEGIN CERTIFICATE-----
        MIIB2TCCAX6gAwIBAgIRAT8RjGX//efvrNogkoErIJMwCgYIKoZIzj0EAwIwSjEP
        MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNDdlMWYxODktMzRk
        NC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MB4XDTI2MTIxODIxMTc0OVoXDTQ2MTIy
        MDIxMTc0OVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
        NDdlMWYxODktMzRkNC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MFkwEwYHKoZIzj0C
        AQYIKoZIzj0DAQcDQgAEbOGmWvwzMgeBVZrsT2W6Ya+GqblXXScB3Ch1sRaNXh8J
        mWbkQ9xNL50uRbwJ1miivIFHHa7VIO1JPemc1EIkuaNFMEMwEgYDVR0TAQH/BAgw
        BgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFMxPV0eSbP0qLVUJ7wGL
        R1f8nHmOMAoGCCqGSM49BAMCA0kAMEYCIQCm3oaqUpsoKhl4720qLPVm7phV7HZD
        cuUOL7Rg5iCPPwIhAJ2mQ1GKD1T+SYwHXROVv7FXu8yP5hUPYv3qyJ2IidpY
        -----END CERTIFICATE-----
      cloud: local
      region: localhost
      type: local
      agent-version: "3.6.0"
  current-controller: kept
client/credentials.yaml: |
  grigri-format: 1
  credentials:
    rack:
      mine:
        auth-type: oauth1
        maas-oauth: a:b:c
client/models.yaml: |
  grigri-format: 1
  controllers:
    kept:
      models:
        admin/controller:
          uuid: "0758e9f3-fe8f-4dbc-84c4-4dcbf2aee90f"
          type: iaas
        admin/shop:
          uuid: "894fc4f0-f499-4ca7-8617-f68291d26883"
          type: iaas
      grigri-places: [{"model": "admin/shop", "cloud": "local", "region": "localhost"}]
      current-model: admin/shop
controller/certificates.json: '{"version":1,"authority":{"cert":"-----BEGIN CERTIFICATE-----\nMIIB2TCCAX6gAwIBAgIRAT8RjGX//efvrNogkoErIJMwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNDdlMWYxODktMzRk\nNC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MB4XDTI2MTIxODIxMTc0OVoXDTQ2MTIy\nMDIxMTc0OVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nNDdlMWYxODktMzRkNC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAEbOGmWvwzMgeBVZrsT2W6Ya+GqblXXScB3Ch1sRaNXh8J\nmWbkQ9xNL50uRbwJ1miivIFHHa7VIO1JPemc1EIkuaNFMEMwEgYDVR0TAQH/BAgw\nBgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFMxPV0eSbP0qLVUJ7wGL\nR1f8nHmOMAoGCCqGSM49BAMCA0kAMEYCIQCm3oaqUpsoKhl4720qLPVm7phV7HZD\ncuUOL7Rg5iCPPwIhAJ2mQ1GKD1T+SYwHXROVv7FXu8yP5hUPYv3qyJ2IidpY\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgA9ixhYF8sag/9ymU\nsekpUHZMPsKhh3lz33+Fa4CHFEyhRANCAARs4aZa/DMyB4FVmuxPZbphr4apuVdd\nJwHcKHWxFo1eHwmZZuRD3E0vnS5FvAnWaKK8gUcdrtUg7Uk96ZzUQiS5\n-----END PRIVATE KEY-----\n"},"server":{"cert":"-----BEGIN CERTIFICATE-----\nMIICFjCCAbygAwIBAgIRAc4NRcuZZavf+5eF+fKXQBkwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNDdlMWYxODktMzRk\nNC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MB4XDTI2MTIxODIxMTc0OVoXDTI3MTIy\nNTIxMTc0OVowKjEPMA0GA1UEChMGZ3JpZ3JpMRcwFQYDVQQDEw5qdWp1LWFwaXNl\ncnZlcjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABPH8VA2UoBxPSz5C6Rq2fP6o\nYJxHCyQV5jFsHrKvAmSuvaavuwo+C+K0xOkv/t8vTyQdT9fAtHzbQaUWny4UBcyj\ngaIwgZ8wDAYDVR0TAQH/BAIwADAOBgNVHQ8BAf8EBAMCB4AwEwYDVR0lBAwwCgYI\nKwYBBQUHAwEwKgYDVR0RBCMwIYIOanVqdS1hcGlzZXJ2ZXKCCWxvY2FsaG9zdIcE\nfwAAATAdBgNVHQ4EFgQUY2Pn4gBmSWUG4/V/hSbzcamr9lMwHwYDVR0jBBgwFoAU\nzE9XR5Js/SotVQnvAYtHV/yceY4wCgYIKoZIzj0EAwIDSAAwRQIgU6dV2Irh5VI/\nZh4w7ihjm97asvD42VnwnP6X0SBlzrkCIQDQxoZPoUVadWF0o4u5bWotLZWj4G+7\nG2Z0hHLWf1DtwQ==\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgAbtndoo1QNNKuDxq\ncvj1cwsMTRKZ8g2iuLdIF2qKU6ehRANCAATx/FQNlKAcT0s+Qukatnz+qGCcRwsk\nFeYxbB6yrwJkrr2mr7sKPgvitMTpL/7fL08kHU/XwLR820GlFp8uFAXM\n-----END PRIVATE KEY-----\n"}}'
controller/daemon.json: '{"version":1,"process":{"pid":32053,"birth":"a84fc3fa-800b-407d-8ac5-9335ebaae778 718195"},"port":17070,"ready":true}'
controller/manifest.json: '{"version":1,"uuid":"47e1f189-34d4-45b4-8906-3618831afa54","password":"c790ab5d903ecc116402b8e04551b09f425fcbfa4c718270","name":"kept","config":{},"modelDefaults":{},"apiPort":null,"listenAddress":"","cloud":{"name":"local","type":"local","settings":{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]"}},"stage":"ready","parked":false,"notes":[]}'
controller/release.json: '{"version":1,"current":{"version":"0.1.0","id":"20a09e580af140ab"}}'
controller/vault-key.json: '{"version":1,"key":"ade993fcb41f43d4f3874eea8b8bd35ebb81ef3f84f7df84ba21b9fee1d739d3"}'
cloud/machines/one/machine.json: '{"version":1,"nonce":"7b7ed696-56e2-4976-bfc7-5f740302bf69","mark":{"version":1,"controller":"47e1f189-34d4-45b4-8906-3618831afa54","model":"894fc4f0-f499-4ca7-8617-f68291d26883","machine":"0","attempt":"2591a3","name":"grigri-d26883-0-2591a3"},"name":"grigri-d26883-0-2591a3","address":"127.0.0.1","intent":"run"}'
cloud/run/one/run.json: '{"supervisor":{"pid":31863,"birth":"a84fc3fa-800b-407d-8ac5-9335ebaae778 717685"},"root":"/fixture/data/local/kept/machines/machines/grigri-d26883-0-2591a3/root","version":1}'
machine/var/lib/juju/seed.json: '{"version":1,"controller":"47e1f189-34d4-45b4-8906-3618831afa54","model":"894fc4f0-f499-4ca7-8617-f68291d26883","machine":"0","attempt":"2591a3","token":"beff4629b04244cf05bc7a25b7b658de0d75bdaf4f2aea4b9f61b23b65e2a803","base":"debian@12","caCert":"-----BEGIN CERTIFICATE-----\nMIIB2TCCAX6gAwIBAgIRAT8RjGX//efvrNogkoErIJMwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNDdlMWYxODktMzRk\nNC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MB4XDTI2MTIxODIxMTc0OVoXDTQ2MTIy\nMDIxMTc0OVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nNDdlMWYxODktMzRkNC00NWI0LTg5MDYtMzYxODgzMWFmYTU0MFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAEbOGmWvwzMgeBVZrsT2W6Ya+GqblXXScB3Ch1sRaNXh8J\nmWbkQ9xNL50uRbwJ1miivIFHHa7VIO1JPemc1EIkuaNFMEMwEgYDVR0TAQH/BAgw\nBgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFMxPV0eSbP0qLVUJ7wGL\nR1f8nHmOMAoGCCqGSM49BAMCA0kAMEYCIQCm3oaqUpsoKhl4720qLPVm7phV7HZD\ncuUOL7Rg5iCPPwIhAJ2mQ1GKD1T+SYwHXROVv7FXu8yP5hUPYv3qyJ2IidpY\n-----END CERTIFICATE-----\n","addresses":["unix:controller/api.sock"]}'
machine/var/lib/juju/program.json: '{"version":1,"current":"258dc2888a395a703383195d3c824b44cc9ae34b3ff2e2c8dca06b4abbd9a2cf"}'
machine/identity.json: '{"version":1,"attempt":"2591a3","credential":"56f3a709bf543c823ba5dbb57fa9ebfb27ddfb6b9cffe6c6bd20aab3bd01ee33","epoch":1}'
machine/run.jsonl: |-
  
  {"version":1,"id":15,"processes":"{\"leader\":31991,\"birth\":\"a84fc3fa-800b-407d-8ac5-9335ebaae778 717950\",\"context\":\"web/0-in-relation-changed-2c4a05b561b2c851\"}"}
  {"version":1,"id":15,"outcome":{"kind":"completed","writes":{"relations":[],"state":{}}}}
machine/unit.json: '{"version":1,"charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","whole":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","patched":[],"paths":["config.yaml","dispatch","metadata.yaml"]}'
machine/tasks/1.json: '{"version":1,"id":16,"processes":"{\"leader\":32150,\"birth\":\"a84fc3fa-800b-407d-8ac5-9335ebaae778 718596\",\"context\":\"db/0-juju-exec-d5338a59882b52ca\"}"}'
cloud/instance-mark.txt: grigri/1 controller=c model=m machine=0 attempt=a1 name=kept-0
cloud/volume-mark.txt: grigri/1 controller=c model=m storage=data/0 name=kept-data-0
cloud/group-mark.txt: grigri/1 controller=c model=m purpose=baseline attempt=a1
controller/places.json: '{"version":1,"places":[{"name":"rack","type":"maas","settings":{}}]}'
cloud/note.json: '{"version":1,"places":[{"name":"rack","type":"maas","settings":{}}],"baseline":[{"direction":"ingress","family":4,"protocol":"tcp","ports":{"from":22,"to":22},"remote":"0.0.0.0/0"}]}'
cloud/profiles.json: '{"version":1,"profiles":{"db":{"config":{"security.nesting":"true"},"devices":{}}},"set":{"config":{"security.nesting":"true"},"devices":{}}}'
machine/mark.json: '{"version":1,"controller":"c","model":"m","machine":"0","attempt":"a1","name":"kept-0"}'
machine/var/lib/juju/settings.json: '{"version":1,"updated":true,"snapKeys":["proxy.http"]}'
machine/var/lib/juju/agents/machine-0/lxd.json: '{"version":1,"kind":"package"}'
charm/.grigri-patch.json: '{"version":1,"beneath":"0000000000000000000000000000000000000000000000000000000000000000","removed":["old"]}'
