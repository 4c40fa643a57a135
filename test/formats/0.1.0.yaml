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
  CREATE TABLE authorities (
      serial BIGINT PRIMARY KEY, stage TEXT NOT NULL, cert TEXT NOT NULL, sealed_key TEXT, link TEXT,
      since BIGINT NOT NULL, users JSON_TEXT NOT NULL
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
  INSERT INTO "controllers" VALUES ('60d4be4f-d2a8-4156-87b7-dbc10b6e311d', 'kept', 'alive', 1, '-----BEGIN CERTIFICATE-----
  MIIB1TCCAXugAwIBAgIRAW9ELewtSwJ9Ozco9733cQswCgYIKoZIzj0EAwIwSjEP
  MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNjBkNGJlNGYtZDJh
  OC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMB4XDTI2MTIyNDExMzAwOFoXDTQ2MTIy
  NjExMzAwOFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
  NjBkNGJlNGYtZDJhOC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMFkwEwYHKoZIzj0C
  AQYIKoZIzj0DAQcDQgAEjiQQdZ8Ve3gmpowm00PciuVNAmRveZa/t8U0iONrl2ET
  EiovfcolRu7T1onBk67BIDyVc3KD2v5G2rzdDdXRG6NCMEAwDwYDVR0TAQH/BAUw
  AwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFCgC814D6+oXvS4J5vsztOmk
  3HK9MAoGCCqGSM49BAMCA0gAMEUCICW6MXxyoSuWvdy1m0BG4vJA0dpKzHM4QA46
  azqttFyBAiEAwDSeMRVS7b6RcX6QBACZt3diDYOzmLDOuxBO95AKmtc=
  -----END CERTIFICATE-----
  ', 'local', '{}');
  INSERT INTO "users" VALUES ('admin', 'sha256:229ed8df8126f88f730feba4dde6a73aaadd0193b04740c0c5f700d2060feb11');
  INSERT INTO "definitions" VALUES ('local', '{"type":"local","authTypes":["empty"],"endpoint":"","regions":[{"name":"localhost","endpoint":""}],"config":{},"caCertificates":[]}');
  INSERT INTO "clouds" VALUES ('local', 'local', 'local', '{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]","identity":"local:/fixture/data/local/kept/machines"}', NULL, '{"identity":"local:/fixture/data/local/kept/machines","bases":["debian@12"],"architecture":"amd64","constraints":["arch"],"zones":[],"isolated":false}');
  INSERT INTO "models" VALUES ('a3013ff3-578c-4cd0-8751-b41d9fb4c289', 'controller', 'admin', 'local', 1, 1798716609165, '{}', '', NULL);
  INSERT INTO "models" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'shop', 'admin', 'local', 0, 1798716609510, '{}', '', NULL);
  INSERT INTO "counters" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'charm recorder', 1);
  INSERT INTO "counters" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'relation', 3);
  INSERT INTO "counters" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'machine', 1);
  INSERT INTO "counters" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'unit db', 1);
  INSERT INTO "counters" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'unit web', 1);
  INSERT INTO "counters" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'run', 17);
  INSERT INTO "counters" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'secret bytes', 187);
  INSERT INTO "counters" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'task', 2);
  INSERT INTO "charms" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 0, '{"name":"recorder","summary":"Writes down its hooks","description":"For tests. All units of a machine share one journal, which outlasts them.","subordinate":false,"kubernetes":false,"endpoints":[{"name":"out","role":"provider","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"in","role":"requirer","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"peer","role":"peer","interface":"recorded-peer","scope":"global","limit":null,"optional":false},{"name":"juju-info","role":"provider","interface":"juju-info","scope":"global","limit":null,"optional":false}],"extraBindings":[],"bases":[],"storage":[],"resources":[],"unmetAssumptions":[],"options":{"script":{"type":"string","default":"","description":"Shell text that every hook runs, with the functions of dispatch."},"value":{"type":"string","default":"","description":"Something to change."}},"actions":{},"lxdProfile":null,"revision":0}');
  INSERT INTO "machines" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', '0', 'alive', 1798716616403, 'debian@12', '', 'units', 1, NULL, NULL, 'grigri-8ca8eb-0-17a05e', '8c223026849c55cb3cfc231c07ca43ac718bee18232e6a69a0ee5485ed252fbe', '{"boot":"0b445aa0-5f6c-43eb-9f23-21df2ef58ffd","hostname":"host","cores":2,"memory":24102,"interfaces":[{"name":"lo","mac":"00:00:00:00:00:00","address":"127.0.0.1","cidr":"127.0.0.0/8"}],"authorities":["49c08c221e55ea63"],"agent":{"version":"0.1.0","sha256":"dea8600c5abcb96c1c148b761b4c3353e61f2d32d45514fcb709bc4c35cc610f"}}', 0, NULL, '{}');
  INSERT INTO "attempts" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'grigri-8ca8eb-0-17a05e', '0', '{"version":1,"controller":"60d4be4f-d2a8-4156-87b7-dbc10b6e311d","model":"6809c357-e6ed-4e73-8b20-3086c18ca8eb","machine":"0","attempt":"17a05e","name":"grigri-8ca8eb-0-17a05e"}', NULL, NULL, 'local-7a2fc8a0f76e', NULL, '[]', NULL, '[]', 1, NULL, '{"asked":{},"pending":[]}', 'none', NULL);
  INSERT INTO "applications" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'db', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":"on start status-set active"}', 0, 0, '{}', '{}', '{}', 0, 'db/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "applications" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'web', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":""}', 0, 0, '{}', '{}', '{}', 0, 'web/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "units" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'db/0', 'db', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"0b445aa0-5f6c-43eb-9f23-21df2ef58ffd","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 16, 1798716611565, 1798716616684, '{"status":"active","message":"","since":1798716611557,"byCharm":true}', '[]', NULL);
  INSERT INTO "units" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'web/0', 'web', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"0b445aa0-5f6c-43eb-9f23-21df2ef58ffd","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 15, 1798716611605, 1798716611832, '{"status":"unknown","message":"","since":1798716611608,"byCharm":false}', '[]', NULL);
  INSERT INTO "relations" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 0, 'alive', 1798716609880, 'recorded-peer', 'db', 'peer', 'db', 'peer', 'global');
  INSERT INTO "relations" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1, 'alive', 1798716610318, 'recorded-peer', 'web', 'peer', 'web', 'peer', 'global');
  INSERT INTO "relations" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 2, 'alive', 1798716610607, 'recorded', 'db', 'out', 'web', 'in', 'global');
  INSERT INTO "members" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 0, 'db/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 2, 'db/0', 1, '{"web/0":1}', 0);
  INSERT INTO "members" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1, 'web/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 2, 'web/0', 1, '{"db/0":1}', 0);
  INSERT INTO "bags" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 0, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 2, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 2, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "secrets" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', '6c485fde3ff31f88dff0', '<model>', 'key', '', 1, 1, NULL, NULL, 'no', 0, 1798716610913, 1798716610913);
  INSERT INTO "secret_revisions" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', '6c485fde3ff31f88dff0', 1, '<model>', 'v1:SWXdXTOB8DPQmgtP5pHTmE6Xd1uxE4/m/FmbhrMs4cITCOLoWRjypiUkG1tZM26VJu2kLyUmzhopHgRemrh48T6ViU7BsnlUbzLn+pwSLmoQLIPIQaBPnAZFvni7oyTcEkxs659cYAzlZchD53PVHUdpuu5djka7HhqP2nIg3n67RZb5jp9RrpaH', NULL, NULL, 0, 'no', 1798716610913, 1798716610913);
  INSERT INTO "operations" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1, 'juju-exec', '{"command":"sleep 600","timeout":0}', 1, '', 1798716616680, NULL, 35);
  INSERT INTO "tasks" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 2, 1, '0', 'db/0', 'running', 16, 1798716616684, NULL, '', '{}');
  INSERT INTO "accounts" VALUES ('admin', 'admin', 0, 1798716609165, NULL, NULL);
  INSERT INTO "grants" VALUES ('admin', 'controller', '', 'superuser');
  INSERT INTO "grants" VALUES ('admin', 'model', 'a3013ff3-578c-4cd0-8751-b41d9fb4c289', 'admin');
  INSERT INTO "grants" VALUES ('admin', 'model', '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'admin');
  INSERT INTO "history" VALUES (1, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'user', 1, 1798716609510, 'admin', '  ', 'Added model "shop"', 'add-model');
  INSERT INTO "history" VALUES (2, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'user', 2, 1798716609880, 'admin', ' db ', 'Deployed "db" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (3, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'user', 3, 1798716609880, 'admin', ' db/0 0 ', 'Added unit db/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (4, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'grigri', 1, 1798716609891, '', ' 0 ', 'machine 0: creating grigri-8ca8eb-0-17a05e', 'it has no instance');
  INSERT INTO "history" VALUES (5, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'grigri', 2, 1798716609971, '', ' 0 ', 'machine 0: starting grigri-8ca8eb-0-17a05e', 'it was made, but is not running');
  INSERT INTO "history" VALUES (6, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'user', 4, 1798716610318, 'admin', ' web ', 'Deployed "web" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (7, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'user', 5, 1798716610318, 'admin', ' web/0 0 ', 'Added unit web/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (8, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'user', 6, 1798716610607, 'admin', ' web db ', 'Integrated web:in with db:out', 'integrate');
  INSERT INTO "history" VALUES (9, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'grigri', 3, 1798716610665, '', ' 0 ', 'machine 0: started', 'its agent has enrolled from grigri-8ca8eb-0-17a05e');
  INSERT INTO "history" VALUES (10, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'grigri', 4, 1798716610676, '', ' db ', 'application db: making db/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (11, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'grigri', 5, 1798716610676, '', ' web ', 'application web: making web/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (12, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'user', 7, 1798716610913, 'admin', '  ', 'Added secret "key"', 'add-secret');
  INSERT INTO "history" VALUES (13, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'charm', 1, 1798716611557, 'db/0', ' db/0 ', 'unit db/0: active', '');
  INSERT INTO "history" VALUES (14, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'user', 8, 1798716616680, 'admin', ' db/0 ', 'Started a command on db/0, as operation 1', 'exec');
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'application', 'db', 1, 'unset', '', 1798716609880);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-machine', '0', 1, 'pending', '', 1798716609880);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'machine', '0', 1, 'pending', '', 1798716609880);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 1, 'allocating', '', 1798716609880);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'workload', 'db/0', 1, 'waiting', 'waiting for machine', 1798716609880);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'machine', '0', 2, 'allocating', 'starting grigri-8ca8eb-0-17a05e', 1798716609889);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'application', 'web', 1, 'unset', '', 1798716610318);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 1, 'allocating', '', 1798716610318);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'workload', 'web/0', 1, 'waiting', 'waiting for machine', 1798716610318);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-machine', '0', 2, 'started', '', 1798716610665);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'machine', '0', 3, 'running', 'Running', 1798716610665);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'workload', 'db/0', 2, 'waiting', 'agent initialising', 1798716610665);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'workload', 'web/0', 2, 'waiting', 'agent initialising', 1798716610665);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 2, 'executing', 'running install hook', 1798716610677);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'workload', 'db/0', 3, 'maintenance', 'installing charm software', 1798716610677);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 3, 'executing', 'running peer-relation-created hook', 1798716611201);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 2, 'executing', 'running install hook', 1798716611041);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'workload', 'web/0', 3, 'maintenance', 'installing charm software', 1798716611041);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 3, 'executing', 'running peer-relation-created hook', 1798716611271);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 4, 'executing', 'running out-relation-created hook', 1798716611304);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 4, 'executing', 'running in-relation-created hook', 1798716611339);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 5, 'executing', 'running leader-elected hook', 1798716611368);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 5, 'executing', 'running leader-elected hook', 1798716611403);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 6, 'executing', 'running config-changed hook', 1798716611441);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 6, 'executing', 'running config-changed hook', 1798716611477);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 7, 'executing', 'running start hook', 1798716611521);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 7, 'executing', 'running start hook', 1798716611569);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'workload', 'db/0', 4, 'active', '', 1798716611557);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 8, 'executing', 'running out-relation-joined hook for web/0', 1798716611609);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 8, 'executing', 'running in-relation-joined hook for db/0', 1798716611670);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'workload', 'web/0', 4, 'unknown', '', 1798716611608);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 9, 'executing', 'running out-relation-changed hook for web/0', 1798716611725);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 9, 'executing', 'running in-relation-changed hook for db/0', 1798716611783);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 10, 'idle', '', 1798716611778);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'web/0', 10, 'idle', '', 1798716611832);
  INSERT INTO "past_statuses" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', 'juju-unit', 'db/0', 11, 'executing', 'running action juju-exec', 1798716616684);
  PRAGMA user_version = 1;
controller/logs.sql: |
  CREATE TABLE entries (
      id INTEGER PRIMARY KEY, model TEXT NOT NULL, stored INTEGER NOT NULL, level INTEGER NOT NULL,
      time REAL NOT NULL, entity TEXT NOT NULL, module TEXT NOT NULL, message TEXT NOT NULL
    ) STRICT;
  CREATE INDEX entries_by_model ON entries (model, id, level);
  CREATE TABLE receipts (
      model TEXT NOT NULL, machine TEXT NOT NULL, stream TEXT NOT NULL, received INTEGER NOT NULL,
      UNIQUE (model, machine, stream)
    ) STRICT;
  CREATE TABLE forwarded (model TEXT PRIMARY KEY, id INTEGER NOT NULL, dropped INTEGER NOT NULL) STRICT;
  CREATE TRIGGER count_dropped AFTER DELETE ON entries BEGIN
      UPDATE forwarded SET dropped = dropped + 1 WHERE model = old.model AND id < old.id;
    END;
  INSERT INTO "entries" VALUES (1, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716609892, 2, 1798716609892.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: creating grigri-8ca8eb-0-17a05e: it has no instance');
  INSERT INTO "entries" VALUES (2, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716609966, 2, 1798716609966.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: record instance grigri-8ca8eb-0-17a05e: the cloud lists it');
  INSERT INTO "entries" VALUES (3, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716609971, 2, 1798716609971.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: starting grigri-8ca8eb-0-17a05e: it was made, but is not running');
  INSERT INTO "entries" VALUES (4, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716610676, 2, 1798716610676.0, 'controller-0', 'juju.worker.leadership', 'application db: making db/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (5, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716610676, 2, 1798716610676.0, 'controller-0', 'juju.worker.leadership', 'application web: making web/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (6, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716610678, 2, 1798716610678.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (7, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611042, 2, 1798716611042.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (8, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611208, 2, 1798716611208.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (9, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611272, 2, 1798716611272.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (10, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611305, 2, 1798716611305.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (11, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611339, 2, 1798716611339.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (12, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611370, 2, 1798716611370.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (13, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611403, 2, 1798716611403.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (14, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611442, 2, 1798716611442.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (15, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611477, 2, 1798716611477.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (16, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611521, 2, 1798716611521.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (17, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611569, 2, 1798716611569.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (18, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611612, 2, 1798716611612.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-joined hook for web/0: web/0 has entered the relation');
  INSERT INTO "entries" VALUES (19, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611670, 2, 1798716611670.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-joined hook for db/0: db/0 has entered the relation');
  INSERT INTO "entries" VALUES (20, '6809c357-e6ed-4e73-8b20-3086c18ca8eb', 1798716611725, 2, 1798716611725.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-changed hook for web/0: web/0 has just joined');
  INSERT INTO "receipts" VALUES ('6809c357-e6ed-4e73-8b20-3086c18ca8eb', '0', '9f9dab36c4090139', 1);
  PRAGMA user_version = 1;
controller/sealed.txt: v1:VioIax1iaKkfwWZWKxNjSvnh1+EANqLST5qsIb+HKdcYvg==
client/accounts.yaml: |
  grigri-format: 1
  controllers:
    kept:
      user: admin
      password: "5fbce0fadf9e3930664f6ae342d690a62bb9233130b6b79a"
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
      uuid: "60d4be4f-d2a8-4156-87b7-dbc10b6e311d"
      api-endpoints: ["127.0.0.1:36817"]
      ca-cert: |
        -----BEGIN CERTIFICATE-----
        MIIB1TCCAXugAwIBAgIRAW9ELewtSwJ9Ozco9733cQswCgYIKoZIzj0EAwIwSjEP
        MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNjBkNGJlNGYtZDJh
        OC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMB4XDTI2MTIyNDExMzAwOFoXDTQ2MTIy
        NjExMzAwOFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
        NjBkNGJlNGYtZDJhOC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMFkwEwYHKoZIzj0C
        AQYIKoZIzj0DAQcDQgAEjiQQdZ8Ve3gmpowm00PciuVNAmRveZa/t8U0iONrl2ET
        EiovfcolRu7T1onBk67BIDyVc3KD2v5G2rzdDdXRG6NCMEAwDwYDVR0TAQH/BAUw
        AwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFCgC814D6+oXvS4J5vsztOmk
        3HK9MAoGCCqGSM49BAMCA0gAMEUCICW6MXxyoSuWvdy1m0BG4vJA0dpKzHM4QA46
        azqttFyBAiEAwDSeMRVS7b6RcX6QBACZt3diDYOzmLDOuxBO95AKmtc=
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
          uuid: a3013ff3-578c-4cd0-8751-b41d9fb4c289
          type: iaas
        admin/shop:
          uuid: "6809c357-e6ed-4e73-8b20-3086c18ca8eb"
          type: iaas
      grigri-places: [{"model": "admin/shop", "cloud": "local", "region": "localhost"}]
      current-model: admin/shop
controller/certificates.json: '{"version":1,"authority":{"cert":"-----BEGIN CERTIFICATE-----\nMIIB1TCCAXugAwIBAgIRAW9ELewtSwJ9Ozco9733cQswCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNjBkNGJlNGYtZDJh\nOC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMB4XDTI2MTIyNDExMzAwOFoXDTQ2MTIy\nNjExMzAwOFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nNjBkNGJlNGYtZDJhOC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAEjiQQdZ8Ve3gmpowm00PciuVNAmRveZa/t8U0iONrl2ET\nEiovfcolRu7T1onBk67BIDyVc3KD2v5G2rzdDdXRG6NCMEAwDwYDVR0TAQH/BAUw\nAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFCgC814D6+oXvS4J5vsztOmk\n3HK9MAoGCCqGSM49BAMCA0gAMEUCICW6MXxyoSuWvdy1m0BG4vJA0dpKzHM4QA46\nazqttFyBAiEAwDSeMRVS7b6RcX6QBACZt3diDYOzmLDOuxBO95AKmtc=\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgGvoGCirg8lv/tI/z\nZ5nzLwvW8O4JC6KJVBy/gG+d0qehRANCAASOJBB1nxV7eCamjCbTQ9yK5U0CZG95\nlr+3xTSI42uXYRMSKi99yiVG7tPWicGTrsEgPJVzcoPa/kbavN0N1dEb\n-----END PRIVATE KEY-----\n"},"server":{"cert":"-----BEGIN CERTIFICATE-----\nMIICFTCCAbygAwIBAgIRAV2QMmmOe9Ny8kzKImOGk80wCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNjBkNGJlNGYtZDJh\nOC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMB4XDTI2MTIyNDExMzAwOFoXDTI3MTIz\nMTExMzAwOFowKjEPMA0GA1UEChMGZ3JpZ3JpMRcwFQYDVQQDEw5qdWp1LWFwaXNl\ncnZlcjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABIE5beOdgiAk6kMxezzn/GtH\ndGKJzEuZlAbZpl5Jrk2f7qMsSV+Sv2/eVwMV/n7AzfR0970do5LjzyIJkEzvOYKj\ngaIwgZ8wDAYDVR0TAQH/BAIwADAOBgNVHQ8BAf8EBAMCB4AwEwYDVR0lBAwwCgYI\nKwYBBQUHAwEwKgYDVR0RBCMwIYIOanVqdS1hcGlzZXJ2ZXKCCWxvY2FsaG9zdIcE\nfwAAATAdBgNVHQ4EFgQU+rdCRDThjFRaweskogBrQ0KaaWkwHwYDVR0jBBgwFoAU\nKALzXgPr6he9Lgnm+zO06aTccr0wCgYIKoZIzj0EAwIDRwAwRAIgbyj+SNVsSoye\nKuyOlAkPBdhzkzLmVnY++7yH8o/084UCIECCM2lYDA182MdLic0g2wrVpzh5/xx2\nae3CI2PAyEGu\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgfNKLc13E2wxlH7oD\nQkX2OaprqbYabV+IAV9F1Gz6AiahRANCAASBOW3jnYIgJOpDMXs85/xrR3RiicxL\nmZQG2aZeSa5Nn+6jLElfkr9v3lcDFf5+wM30dPe9HaOS488iCZBM7zmC\n-----END PRIVATE KEY-----\n"}}'
controller/daemon.json: '{"version":1,"process":{"pid":513,"birth":"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 120878"},"port":36817,"ready":true}'
controller/manifest.json: '{"version":1,"uuid":"60d4be4f-d2a8-4156-87b7-dbc10b6e311d","password":"5fbce0fadf9e3930664f6ae342d690a62bb9233130b6b79a","name":"kept","config":{},"modelDefaults":{},"apiPort":null,"listenAddress":"","cloud":{"name":"local","type":"local","settings":{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]"}},"stage":"ready","parked":false,"notes":[]}'
controller/release.json: '{"version":1,"current":{"version":"0.1.0","id":"bc2dfbb373c8ba79"}}'
controller/vault-key.json: '{"version":1,"key":"c070c602f5447ff4957ea2195a6a8fe4c3485fee4b23e82a9bf2a579bdfcf345"}'
cloud/machines/one/machine.json: '{"version":1,"nonce":"13a5d8ef-ada9-483c-81cb-823ac5ae49c2","mark":{"version":1,"controller":"60d4be4f-d2a8-4156-87b7-dbc10b6e311d","model":"6809c357-e6ed-4e73-8b20-3086c18ca8eb","machine":"0","attempt":"17a05e","name":"grigri-8ca8eb-0-17a05e"},"name":"grigri-8ca8eb-0-17a05e","address":"127.0.0.1","intent":"run"}'
cloud/run/one/run.json: '{"supervisor":{"pid":32329,"birth":"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 120549"},"root":"/fixture/data/local/kept/machines/machines/grigri-8ca8eb-0-17a05e/root","version":1}'
machine/var/lib/juju/seed.json: '{"version":1,"controller":"60d4be4f-d2a8-4156-87b7-dbc10b6e311d","model":"6809c357-e6ed-4e73-8b20-3086c18ca8eb","machine":"0","attempt":"17a05e","token":"72cdc76cda5a566294598d34978359579b7023b8917fbedded7deceb0ee0e20b","base":"debian@12","caCert":"-----BEGIN CERTIFICATE-----\nMIIB1TCCAXugAwIBAgIRAW9ELewtSwJ9Ozco9733cQswCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNjBkNGJlNGYtZDJh\nOC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMB4XDTI2MTIyNDExMzAwOFoXDTQ2MTIy\nNjExMzAwOFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nNjBkNGJlNGYtZDJhOC00MTU2LTg3YjctZGJjMTBiNmUzMTFkMFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAEjiQQdZ8Ve3gmpowm00PciuVNAmRveZa/t8U0iONrl2ET\nEiovfcolRu7T1onBk67BIDyVc3KD2v5G2rzdDdXRG6NCMEAwDwYDVR0TAQH/BAUw\nAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFCgC814D6+oXvS4J5vsztOmk\n3HK9MAoGCCqGSM49BAMCA0gAMEUCICW6MXxyoSuWvdy1m0BG4vJA0dpKzHM4QA46\nazqttFyBAiEAwDSeMRVS7b6RcX6QBACZt3diDYOzmLDOuxBO95AKmtc=\n-----END CERTIFICATE-----\n","addresses":["unix:controller/api.sock"]}'
machine/var/lib/juju/program.json: '{"version":1,"current":"dea8600c5abcb96c1c148b761b4c3353e61f2d32d45514fcb709bc4c35cc610f"}'
machine/identity.json: '{"version":1,"attempt":"17a05e","credential":"f0d59ae169caf35e3e9810fb0f9b2cb01cb2afbc43dadac1bee17603d09a79c6","epoch":1}'
machine/run.jsonl: |-
  
  {"version":1,"id":15,"processes":"{\"leader\":32647,\"birth\":\"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 120730\",\"context\":\"web/0-in-relation-changed-b4d8d38a132a013f\"}"}
  {"version":1,"id":15,"outcome":{"kind":"completed","writes":{"relations":[],"state":{}}}}
machine/unit.json: '{"version":1,"charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","whole":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","patched":[],"paths":["config.yaml","dispatch","metadata.yaml"]}'
machine/tasks/1.json: '{"version":1,"id":16,"processes":"{\"leader\":946,\"birth\":\"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 121225\",\"context\":\"db/0-juju-exec-c0628485239c42a3\"}"}'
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
