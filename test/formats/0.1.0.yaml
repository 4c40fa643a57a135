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
  CREATE TABLE past_statuses (
      model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, serial BIGINT NOT NULL,
      status TEXT NOT NULL, message TEXT NOT NULL, since BIGINT NOT NULL, PRIMARY KEY (model_uuid, kind, entity, serial)
    );
  INSERT INTO "controllers" VALUES ('91f978bd-2c9e-4a69-8b38-f6e1bf712179', 'kept', 'alive', 1, '-----BEGIN CERTIFICATE-----
  MIIB2DCCAX6gAwIBAgIRAYSHxNV6TOl77zImznnjIT4wCgYIKoZIzj0EAwIwSjEP
  MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOTFmOTc4YmQtMmM5
  ZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MB4XDTI2MTIxODIxMTE0NVoXDTQ2MTIy
  MDIxMTE0NVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
  OTFmOTc4YmQtMmM5ZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MFkwEwYHKoZIzj0C
  AQYIKoZIzj0DAQcDQgAEcmqSKnmWwX1LDWdGlM2UZgYB6G/fakueAbfs/0aM23Xw
  VVtVUYYkSR5jxN20ru4tzzpoCpTupO/KbE5u9VGKB6NFMEMwEgYDVR0TAQH/BAgw
  BgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFIbp0ueMcn7CTu15I59t
  mjoGT5HFMAoGCCqGSM49BAMCA0gAMEUCIEqXO/mLzvnloYahTsa3UXeKrOgz3ru5
  uB8HU9E9y+vUAiEAu6nLCkzTTUdhhq4dbuzB4hE3eTBXSfYi+l4IQ/UZ70s=
  -----END CERTIFICATE-----
  ', 'local', '{}');
  INSERT INTO "users" VALUES ('admin', 'sha256:371dcd89ee792372380fad92bcc72b27c7cf570d657e0e3d44cde8d33b6178fd');
  INSERT INTO "definitions" VALUES ('local', '{"type":"local","authTypes":["empty"],"endpoint":"","regions":[{"name":"localhost","endpoint":""}],"config":{},"caCertificates":[]}');
  INSERT INTO "clouds" VALUES ('local', 'local', 'local', '{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]","identity":"local:/fixture/data/local/kept/machines"}', NULL, '{"identity":"local:/fixture/data/local/kept/machines","bases":["debian@12"],"architecture":"amd64","constraints":["arch"],"zones":[],"isolated":false}');
  INSERT INTO "models" VALUES ('03158a12-2bc7-4d23-8a6c-2f94ae8a838c', 'controller', 'admin', 'local', 1, 1798233107449, '{}', '', NULL);
  INSERT INTO "models" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'shop', 'admin', 'local', 0, 1798233108317, '{}', '', NULL);
  INSERT INTO "counters" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'charm recorder', 1);
  INSERT INTO "counters" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'relation', 3);
  INSERT INTO "counters" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'machine', 1);
  INSERT INTO "counters" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'unit db', 1);
  INSERT INTO "counters" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'unit web', 1);
  INSERT INTO "counters" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'run', 17);
  INSERT INTO "counters" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'secret bytes', 187);
  INSERT INTO "counters" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'task', 2);
  INSERT INTO "charms" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 0, '{"name":"recorder","summary":"Writes down its hooks","description":"For tests. All units of a machine share one journal, which outlasts them.","subordinate":false,"kubernetes":false,"endpoints":[{"name":"out","role":"provider","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"in","role":"requirer","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"peer","role":"peer","interface":"recorded-peer","scope":"global","limit":null,"optional":false},{"name":"juju-info","role":"provider","interface":"juju-info","scope":"global","limit":null,"optional":false}],"extraBindings":[],"bases":[],"storage":[],"resources":[],"unmetAssumptions":[],"options":{"script":{"type":"string","default":"","description":"Shell text that every hook runs, with the functions of dispatch."},"value":{"type":"string","default":"","description":"Something to change."}},"actions":{},"lxdProfile":null,"revision":0}');
  INSERT INTO "machines" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', '0', 'alive', 1798233118551, 'debian@12', '', 'units', 1, NULL, NULL, 'grigri-d01371-0-eaa595', 'fa8be0f7fa21519a17dd983dc9cda69ec9b596d817ef58b281caf3b1864ff6b8', '{"boot":"d351d716-affe-40db-8f86-3b3dca09be17","hostname":"host","cores":2,"memory":24102,"interfaces":[{"name":"lo","mac":"00:00:00:00:00:00","address":"127.0.0.1","cidr":"127.0.0.0/8"}],"agent":{"version":"0.1.0","sha256":"66bbefda125e40070b8b5126bc92856452d04bb069339ece0f84532dd6f882b8"}}', 0, NULL, '{}');
  INSERT INTO "attempts" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'grigri-d01371-0-eaa595', '0', '{"version":1,"controller":"91f978bd-2c9e-4a69-8b38-f6e1bf712179","model":"043a8125-75f5-4895-88e7-74010bd01371","machine":"0","attempt":"eaa595","name":"grigri-d01371-0-eaa595"}', NULL, NULL, 'local-51a62b3e43fa', NULL, '[]', NULL, '[]', 1, NULL, '{"asked":{},"pending":[]}', 'none', NULL);
  INSERT INTO "applications" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'db', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":"on start status-set active"}', 0, 0, '{}', '{}', '{}', 0, 'db/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "applications" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'web', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":""}', 0, 0, '{}', '{}', '{}', 0, 'web/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "units" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'db/0', 'db', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"d351d716-affe-40db-8f86-3b3dca09be17","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 16, 1798233111937, 1798233119165, '{"status":"active","message":"","since":1798233111908,"byCharm":true}', '[]', NULL);
  INSERT INTO "units" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'web/0', 'web', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"d351d716-affe-40db-8f86-3b3dca09be17","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 15, 1798233112053, 1798233112285, '{"status":"unknown","message":"","since":1798233112055,"byCharm":false}', '[]', NULL);
  INSERT INTO "relations" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 0, 'alive', 1798233109224, 'recorded-peer', 'db', 'peer', 'db', 'peer', 'global');
  INSERT INTO "relations" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 1, 'alive', 1798233110016, 'recorded-peer', 'web', 'peer', 'web', 'peer', 'global');
  INSERT INTO "relations" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 2, 'alive', 1798233110517, 'recorded', 'db', 'out', 'web', 'in', 'global');
  INSERT INTO "members" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 0, 'db/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 2, 'db/0', 1, '{"web/0":1}', 0);
  INSERT INTO "members" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 1, 'web/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 2, 'web/0', 1, '{"db/0":1}', 0);
  INSERT INTO "bags" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 0, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 2, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 1, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 2, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "secrets" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', '69b1f2a40475f6f53e30', '<model>', 'key', '', 1, 1, NULL, NULL, 'no', 0, 1798233111015, 1798233111015);
  INSERT INTO "secret_revisions" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', '69b1f2a40475f6f53e30', 1, '<model>', 'v1:0dTcshaTgRbLJ8Rz2R42gUZ0TpSEESJMhaDIj+/ovca6K+8YlOVfPKjrxLx0eAZyBb4wbZIK8RFAYasvrV4fLa7NMLTA45W4TzQHjEPyKo1Ntq8zXgIDkTQiKtvcZ4yVOMnb9Jc/k+9GHdfJJRD7Dahh535NS4shXsT4IyZQZK+xTip503pbhJ77', NULL, NULL, 0, 'no', 1798233111015, 1798233111015);
  INSERT INTO "operations" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 1, 'juju-exec', '{"command":"sleep 600","timeout":0}', 1, '', 1798233119138, NULL, 35);
  INSERT INTO "tasks" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 2, 1, '0', 'db/0', 'running', 16, 1798233119165, NULL, '', '{}');
  INSERT INTO "accounts" VALUES ('admin', 'admin', 0, 1798233107449, NULL, NULL);
  INSERT INTO "grants" VALUES ('admin', 'controller', '', 'superuser');
  INSERT INTO "grants" VALUES ('admin', 'model', '03158a12-2bc7-4d23-8a6c-2f94ae8a838c', 'admin');
  INSERT INTO "grants" VALUES ('admin', 'model', '043a8125-75f5-4895-88e7-74010bd01371', 'admin');
  INSERT INTO "history" VALUES (1, '043a8125-75f5-4895-88e7-74010bd01371', 'user', 1, 1798233108317, 'admin', '  ', 'Added model "shop"', 'add-model');
  INSERT INTO "history" VALUES (2, '043a8125-75f5-4895-88e7-74010bd01371', 'user', 2, 1798233109224, 'admin', ' db ', 'Deployed "db" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (3, '043a8125-75f5-4895-88e7-74010bd01371', 'user', 3, 1798233109224, 'admin', ' db/0 0 ', 'Added unit db/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (4, '043a8125-75f5-4895-88e7-74010bd01371', 'grigri', 1, 1798233109271, '', ' 0 ', 'machine 0: creating grigri-d01371-0-eaa595', 'it has no instance');
  INSERT INTO "history" VALUES (5, '043a8125-75f5-4895-88e7-74010bd01371', 'grigri', 2, 1798233109398, '', ' 0 ', 'machine 0: starting grigri-d01371-0-eaa595', 'it was made, but is not running');
  INSERT INTO "history" VALUES (6, '043a8125-75f5-4895-88e7-74010bd01371', 'user', 4, 1798233110016, 'admin', ' web ', 'Deployed "web" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (7, '043a8125-75f5-4895-88e7-74010bd01371', 'user', 5, 1798233110016, 'admin', ' web/0 0 ', 'Added unit web/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (8, '043a8125-75f5-4895-88e7-74010bd01371', 'grigri', 3, 1798233110369, '', ' 0 ', 'machine 0: started', 'its agent has enrolled from grigri-d01371-0-eaa595');
  INSERT INTO "history" VALUES (9, '043a8125-75f5-4895-88e7-74010bd01371', 'grigri', 4, 1798233110383, '', ' db ', 'application db: making db/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (10, '043a8125-75f5-4895-88e7-74010bd01371', 'grigri', 5, 1798233110384, '', ' web ', 'application web: making web/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (11, '043a8125-75f5-4895-88e7-74010bd01371', 'user', 6, 1798233110517, 'admin', ' web db ', 'Integrated web:in with db:out', 'integrate');
  INSERT INTO "history" VALUES (12, '043a8125-75f5-4895-88e7-74010bd01371', 'user', 7, 1798233111015, 'admin', '  ', 'Added secret "key"', 'add-secret');
  INSERT INTO "history" VALUES (13, '043a8125-75f5-4895-88e7-74010bd01371', 'charm', 1, 1798233111908, 'db/0', ' db/0 ', 'unit db/0: active', '');
  INSERT INTO "history" VALUES (14, '043a8125-75f5-4895-88e7-74010bd01371', 'user', 8, 1798233119138, 'admin', ' db/0 ', 'Started a command on db/0, as operation 1', 'exec');
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'application', 'db', 1, 'unset', '', 1798233109224);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-machine', '0', 1, 'pending', '', 1798233109224);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'machine', '0', 1, 'pending', '', 1798233109224);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 1, 'allocating', '', 1798233109224);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'workload', 'db/0', 1, 'waiting', 'waiting for machine', 1798233109224);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'machine', '0', 2, 'allocating', 'starting grigri-d01371-0-eaa595', 1798233109253);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'application', 'web', 1, 'unset', '', 1798233110016);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 1, 'allocating', '', 1798233110016);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'workload', 'web/0', 1, 'waiting', 'waiting for machine', 1798233110016);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-machine', '0', 2, 'started', '', 1798233110369);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'machine', '0', 3, 'running', 'Running', 1798233110369);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'workload', 'db/0', 2, 'waiting', 'agent initialising', 1798233110369);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'workload', 'web/0', 2, 'waiting', 'agent initialising', 1798233110369);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 2, 'executing', 'running install hook', 1798233110384);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'workload', 'db/0', 3, 'maintenance', 'installing charm software', 1798233110384);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 3, 'executing', 'running peer-relation-created hook', 1798233111185);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 2, 'executing', 'running install hook', 1798233110934);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'workload', 'web/0', 3, 'maintenance', 'installing charm software', 1798233110934);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 3, 'executing', 'running peer-relation-created hook', 1798233111271);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 4, 'executing', 'running out-relation-created hook', 1798233111350);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 4, 'executing', 'running in-relation-created hook', 1798233111416);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 5, 'executing', 'running leader-elected hook', 1798233111500);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 5, 'executing', 'running leader-elected hook', 1798233111601);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 6, 'executing', 'running config-changed hook', 1798233111665);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 6, 'executing', 'running config-changed hook', 1798233111735);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 7, 'executing', 'running start hook', 1798233111817);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 7, 'executing', 'running start hook', 1798233111939);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'workload', 'db/0', 4, 'active', '', 1798233111908);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 8, 'executing', 'running out-relation-joined hook for web/0', 1798233112056);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 8, 'executing', 'running in-relation-joined hook for db/0', 1798233112110);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'workload', 'web/0', 4, 'unknown', '', 1798233112055);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 9, 'executing', 'running out-relation-changed hook for web/0', 1798233112164);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 9, 'executing', 'running in-relation-changed hook for db/0', 1798233112226);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 10, 'idle', '', 1798233112225);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'web/0', 10, 'idle', '', 1798233112285);
  INSERT INTO "past_statuses" VALUES ('043a8125-75f5-4895-88e7-74010bd01371', 'juju-unit', 'db/0', 11, 'executing', 'running action juju-exec', 1798233119165);
  PRAGMA user_version = 1;
controller/logs.sql: |
  CREATE TABLE entries (
      id INTEGER PRIMARY KEY, model TEXT NOT NULL, stored INTEGER NOT NULL, level INTEGER NOT NULL,
      time REAL NOT NULL, entity TEXT NOT NULL, module TEXT NOT NULL, message TEXT NOT NULL
    ) STRICT;
  CREATE INDEX entries_by_model ON entries (model, id, level);
  INSERT INTO "entries" VALUES (1, '043a8125-75f5-4895-88e7-74010bd01371', 1798233109272, 2, 1798233109272.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: creating grigri-d01371-0-eaa595: it has no instance');
  INSERT INTO "entries" VALUES (2, '043a8125-75f5-4895-88e7-74010bd01371', 1798233109397, 2, 1798233109397.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: record instance grigri-d01371-0-eaa595: the cloud lists it');
  INSERT INTO "entries" VALUES (3, '043a8125-75f5-4895-88e7-74010bd01371', 1798233109398, 2, 1798233109398.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: starting grigri-d01371-0-eaa595: it was made, but is not running');
  INSERT INTO "entries" VALUES (4, '043a8125-75f5-4895-88e7-74010bd01371', 1798233110383, 2, 1798233110383.0, 'controller-0', 'juju.worker.leadership', 'application db: making db/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (5, '043a8125-75f5-4895-88e7-74010bd01371', 1798233110384, 2, 1798233110384.0, 'controller-0', 'juju.worker.leadership', 'application web: making web/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (6, '043a8125-75f5-4895-88e7-74010bd01371', 1798233110392, 2, 1798233110392.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (7, '043a8125-75f5-4895-88e7-74010bd01371', 1798233110934, 2, 1798233110934.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (8, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111185, 2, 1798233111185.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (9, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111271, 2, 1798233111271.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (10, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111350, 2, 1798233111350.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (11, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111416, 2, 1798233111416.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (12, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111501, 2, 1798233111501.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (13, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111601, 2, 1798233111601.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (14, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111666, 2, 1798233111666.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (15, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111735, 2, 1798233111735.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (16, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111818, 2, 1798233111818.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (17, '043a8125-75f5-4895-88e7-74010bd01371', 1798233111940, 2, 1798233111940.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (18, '043a8125-75f5-4895-88e7-74010bd01371', 1798233112056, 2, 1798233112056.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-joined hook for web/0: web/0 has entered the relation');
  INSERT INTO "entries" VALUES (19, '043a8125-75f5-4895-88e7-74010bd01371', 1798233112110, 2, 1798233112110.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-joined hook for db/0: db/0 has entered the relation');
  INSERT INTO "entries" VALUES (20, '043a8125-75f5-4895-88e7-74010bd01371', 1798233112164, 2, 1798233112164.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-changed hook for web/0: web/0 has just joined');
  PRAGMA user_version = 1;
controller/sealed.txt: v1:pbu0WbyxHB62pR92Kgi+oO/Wj99ebrk/cWO3zqGvnUOihg==
client/accounts.yaml: |
  grigri-format: 1
  controllers:
    kept:
      user: admin
      password: fe1ef80efad4c0bb8fce9eba5226a5e926475cc96f264980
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
      uuid: "91f978bd-2c9e-4a69-8b38-f6e1bf712179"
      api-endpoints: ["127.0.0.1:17070"]
      ca-cert: |
        -----BEGIN CERTIFICATE-----
        MIIB2DCCAX6gAwIBAgIRAYSHxNV6TOl77zImznnjIT4wCgYIKoZIzj0EAwIwSjEP
        MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOTFmOTc4YmQtMmM5
        ZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MB4XDTI2MTIxODIxMTE0NVoXDTQ2MTIy
        MDIxMTE0NVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
        OTFmOTc4YmQtMmM5ZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MFkwEwYHKoZIzj0C
        AQYIKoZIzj0DAQcDQgAEcmqSKnmWwX1LDWdGlM2UZgYB6G/fakueAbfs/0aM23Xw
        VVtVUYYkSR5jxN20ru4tzzpoCpTupO/KbE5u9VGKB6NFMEMwEgYDVR0TAQH/BAgw
        BgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFIbp0ueMcn7CTu15I59t
        mjoGT5HFMAoGCCqGSM49BAMCA0gAMEUCIEqXO/mLzvnloYahTsa3UXeKrOgz3ru5
        uB8HU9E9y+vUAiEAu6nLCkzTTUdhhq4dbuzB4hE3eTBXSfYi+l4IQ/UZ70s=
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
          uuid: "03158a12-2bc7-4d23-8a6c-2f94ae8a838c"
          type: iaas
        admin/shop:
          uuid: "043a8125-75f5-4895-88e7-74010bd01371"
          type: iaas
      grigri-places: [{"model": "admin/shop", "cloud": "local", "region": "localhost"}]
      current-model: admin/shop
controller/certificates.json: '{"version":1,"authority":{"cert":"-----BEGIN CERTIFICATE-----\nMIIB2DCCAX6gAwIBAgIRAYSHxNV6TOl77zImznnjIT4wCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOTFmOTc4YmQtMmM5\nZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MB4XDTI2MTIxODIxMTE0NVoXDTQ2MTIy\nMDIxMTE0NVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nOTFmOTc4YmQtMmM5ZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAEcmqSKnmWwX1LDWdGlM2UZgYB6G/fakueAbfs/0aM23Xw\nVVtVUYYkSR5jxN20ru4tzzpoCpTupO/KbE5u9VGKB6NFMEMwEgYDVR0TAQH/BAgw\nBgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFIbp0ueMcn7CTu15I59t\nmjoGT5HFMAoGCCqGSM49BAMCA0gAMEUCIEqXO/mLzvnloYahTsa3UXeKrOgz3ru5\nuB8HU9E9y+vUAiEAu6nLCkzTTUdhhq4dbuzB4hE3eTBXSfYi+l4IQ/UZ70s=\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQggdlpHnq/RuH5cZY+\ncfl/jljFIAUNO70zCJQO9H9eDl2hRANCAARyapIqeZbBfUsNZ0aUzZRmBgHob99q\nS54Bt+z/RozbdfBVW1VRhiRJHmPE3bSu7i3POmgKlO6k78psTm71UYoH\n-----END PRIVATE KEY-----\n"},"server":{"cert":"-----BEGIN CERTIFICATE-----\nMIICFzCCAbygAwIBAgIRAS4a5P6KIjZS2zgmVPNnlBwwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOTFmOTc4YmQtMmM5\nZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MB4XDTI2MTIxODIxMTE0NVoXDTI3MTIy\nNTIxMTE0NVowKjEPMA0GA1UEChMGZ3JpZ3JpMRcwFQYDVQQDEw5qdWp1LWFwaXNl\ncnZlcjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABPG3MGjE7jZNek3Pfkb/GvE5\nfurShXHny6Ojqp6/rJHDVxAcNDlGM7MbbeevRh/K//NaxqPJnRx0EBfH1pWnKT2j\ngaIwgZ8wDAYDVR0TAQH/BAIwADAOBgNVHQ8BAf8EBAMCB4AwEwYDVR0lBAwwCgYI\nKwYBBQUHAwEwKgYDVR0RBCMwIYIOanVqdS1hcGlzZXJ2ZXKCCWxvY2FsaG9zdIcE\nfwAAATAdBgNVHQ4EFgQUsF0koSKRvKub1XYh9ekIy0A+2IAwHwYDVR0jBBgwFoAU\nhunS54xyfsJO7Xkjn22aOgZPkcUwCgYIKoZIzj0EAwIDSQAwRgIhAKnKM0ahA2UO\ngVTk3y+WKwcH4v2oP5siOjP8sMAgZ83+AiEA8LUY9M/uGB+j4tdratkTac58iLP6\nA3GxLuJ9jlsdtS8=\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgyStU/A+Wm57UfkmL\nzmtlHlAFSZLRg67IS4PHy2mEGSyhRANCAATxtzBoxO42TXpNz35G/xrxOX7q0oVx\n58ujo6qev6yRw1cQHDQ5RjOzG23nr0Yfyv/zWsajyZ0cdBAXx9aVpyk9\n-----END PRIVATE KEY-----\n"}}'
controller/daemon.json: '{"version":1,"process":{"pid":19246,"birth":"a84fc3fa-800b-407d-8ac5-9335ebaae778 681892"},"port":17070,"ready":true}'
controller/manifest.json: '{"version":1,"uuid":"91f978bd-2c9e-4a69-8b38-f6e1bf712179","password":"fe1ef80efad4c0bb8fce9eba5226a5e926475cc96f264980","name":"kept","config":{},"modelDefaults":{},"apiPort":null,"listenAddress":"","cloud":{"name":"local","type":"local","settings":{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]"}},"stage":"ready","parked":false,"notes":[]}'
controller/release.json: '{"version":1,"current":{"version":"0.1.0","id":"a964d6a031d7debe"}}'
controller/vault-key.json: '{"version":1,"key":"a90e5afcb5ceda972d8f0b88135153b450f5d7297f63852bec8ee2fee1956951"}'
cloud/machines/one/machine.json: '{"version":1,"nonce":"43cb5b89-f785-4e61-9961-2c1f0baebb92","mark":{"version":1,"controller":"91f978bd-2c9e-4a69-8b38-f6e1bf712179","model":"043a8125-75f5-4895-88e7-74010bd01371","machine":"0","attempt":"eaa595","name":"grigri-d01371-0-eaa595"},"name":"grigri-d01371-0-eaa595","address":"127.0.0.1","intent":"run"}'
cloud/run/one/run.json: '{"supervisor":{"pid":18962,"birth":"a84fc3fa-800b-407d-8ac5-9335ebaae778 681342"},"root":"/fixture/data/local/kept/machines/machines/grigri-d01371-0-eaa595/root","version":1}'
machine/var/lib/juju/seed.json: '{"version":1,"controller":"91f978bd-2c9e-4a69-8b38-f6e1bf712179","model":"043a8125-75f5-4895-88e7-74010bd01371","machine":"0","attempt":"eaa595","token":"7f22ec2cd78c45114c274df53d3d74c6db1a49a7d76dc029ff38348dd44aa1e5","base":"debian@12","caCert":"-----BEGIN CERTIFICATE-----\nMIIB2DCCAX6gAwIBAgIRAYSHxNV6TOl77zImznnjIT4wCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOTFmOTc4YmQtMmM5\nZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MB4XDTI2MTIxODIxMTE0NVoXDTQ2MTIy\nMDIxMTE0NVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nOTFmOTc4YmQtMmM5ZS00YTY5LThiMzgtZjZlMWJmNzEyMTc5MFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAEcmqSKnmWwX1LDWdGlM2UZgYB6G/fakueAbfs/0aM23Xw\nVVtVUYYkSR5jxN20ru4tzzpoCpTupO/KbE5u9VGKB6NFMEMwEgYDVR0TAQH/BAgw\nBgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFIbp0ueMcn7CTu15I59t\nmjoGT5HFMAoGCCqGSM49BAMCA0gAMEUCIEqXO/mLzvnloYahTsa3UXeKrOgz3ru5\nuB8HU9E9y+vUAiEAu6nLCkzTTUdhhq4dbuzB4hE3eTBXSfYi+l4IQ/UZ70s=\n-----END CERTIFICATE-----\n","addresses":["unix:controller/api.sock"]}'
machine/var/lib/juju/program.json: '{"version":1,"current":"66bbefda125e40070b8b5126bc92856452d04bb069339ece0f84532dd6f882b8"}'
machine/identity.json: '{"version":1,"attempt":"eaa595","credential":"ef2c1f1a193993459a6356021e58ab96230bda8217e25417954655c6c6453a5c","epoch":1}'
machine/run.jsonl: |-
  
  {"version":1,"id":15,"processes":"{\"leader\":19078,\"birth\":\"a84fc3fa-800b-407d-8ac5-9335ebaae778 681624\",\"context\":\"web/0-in-relation-changed-072c6204b94608d4\"}"}
  {"version":1,"id":15,"outcome":{"kind":"completed","writes":{"relations":[],"state":{}}}}
machine/unit.json: '{"version":1,"charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","whole":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","patched":[],"paths":["config.yaml","dispatch","metadata.yaml"]}'
machine/tasks/1.json: '{"version":1,"id":16,"processes":"{\"leader\":19374,\"birth\":\"a84fc3fa-800b-407d-8ac5-9335ebaae778 682321\",\"context\":\"db/0-juju-exec-cd146f030691240e\"}"}'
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
