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
  CREATE TABLE annotations (
      model_uuid TEXT NOT NULL REFERENCES models, entity TEXT NOT NULL, data JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, entity)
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
  CREATE TABLE status_logs (
      model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, page BIGINT NOT NULL,
      entries JSON_TEXT NOT NULL, lasting JSON_TEXT, PRIMARY KEY (model_uuid, kind, entity)
    );
  CREATE TABLE status_pages (
      model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, slot BIGINT NOT NULL,
      page BIGINT NOT NULL, entries JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, kind, entity, slot)
    );
  INSERT INTO "controllers" VALUES ('762d3070-e82a-4639-808e-0471fc992f86', 'kept', 'alive', 1, '-----BEGIN CERTIFICATE-----
  MIIB1TCCAXugAwIBAgIRATprRpwzMTaYXHAA6PjW5+IwCgYIKoZIzj0EAwIwSjEP
  MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNzYyZDMwNzAtZTgy
  YS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MB4XDTI2MTIyNDExNTE0OVoXDTQ2MTIy
  NjExNTE0OVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
  NzYyZDMwNzAtZTgyYS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MFkwEwYHKoZIzj0C
  AQYIKoZIzj0DAQcDQgAETRh0G6IlI/xBmV/5jajyGdfSk2WIysYeMOpVwvSVAgaX
  UB7vb1r4fdqCoOFllWFcDagA84JxqsuSDcp7iDH8SKNCMEAwDwYDVR0TAQH/BAUw
  AwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFIHhws85as6z6H7psR66QOSD
  F6flMAoGCCqGSM49BAMCA0gAMEUCIQC4yL5RjWbreaf3lxSH7XOhtQ5i/mKXVTmn
  k6wJ7xhHigIgPdEAFbJtiNYFy2+AXr0QcCrUJUlq6ye+hCaCftmJOac=
  -----END CERTIFICATE-----
  ', 'local', '{}');
  INSERT INTO "users" VALUES ('admin', 'sha256:037d1624193965dfcbf1e610b4fba29fc41d419dc2fe5f1ab0fa7e85217939e8');
  INSERT INTO "definitions" VALUES ('local', '{"type":"local","authTypes":["empty"],"endpoint":"","regions":[{"name":"localhost","endpoint":""}],"config":{},"caCertificates":[]}');
  INSERT INTO "clouds" VALUES ('local', 'local', 'local', '{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]","identity":"local:/fixture/data/local/kept/machines"}', NULL, '{"identity":"local:/fixture/data/local/kept/machines","bases":["debian@12"],"architecture":"amd64","constraints":["arch"],"zones":[],"isolated":false}');
  INSERT INTO "models" VALUES ('1288f3c0-e395-4708-8563-5884f6c02173', 'controller', 'admin', 'local', 1, 1798717912129, '{}', '', NULL);
  INSERT INTO "models" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'shop', 'admin', 'local', 0, 1798717913329, '{}', '', NULL);
  INSERT INTO "counters" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'charm recorder', 1);
  INSERT INTO "counters" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'relation', 3);
  INSERT INTO "counters" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'machine', 1);
  INSERT INTO "counters" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'unit db', 1);
  INSERT INTO "counters" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'unit web', 1);
  INSERT INTO "counters" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'run', 17);
  INSERT INTO "counters" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'secret bytes', 187);
  INSERT INTO "counters" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'task', 2);
  INSERT INTO "charms" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 0, '{"name":"recorder","summary":"Writes down its hooks","description":"For tests. All units of a machine share one journal, which outlasts them.","subordinate":false,"kubernetes":false,"endpoints":[{"name":"out","role":"provider","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"in","role":"requirer","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"peer","role":"peer","interface":"recorded-peer","scope":"global","limit":null,"optional":false},{"name":"juju-info","role":"provider","interface":"juju-info","scope":"global","limit":null,"optional":false}],"extraBindings":[],"bases":[],"storage":[],"resources":[],"unmetAssumptions":[],"options":{"script":{"type":"string","default":"","description":"Shell text that every hook runs, with the functions of dispatch."},"value":{"type":"string","default":"","description":"Something to change."}},"actions":{},"lxdProfile":null,"revision":0}');
  INSERT INTO "machines" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', '0', 'alive', 1798717928073, 'debian@12', '', 'units', 1, NULL, NULL, 'grigri-6f9186-0-c85805', 'a6e8dfb3e40516a501d6750d14aefacadb957b701310682cb77b9b40c41bacf5', '{"boot":"89de0611-2a07-4bec-ab03-afc197d58709","hostname":"host","cores":2,"memory":24102,"interfaces":[{"name":"lo","mac":"00:00:00:00:00:00","address":"127.0.0.1","cidr":"127.0.0.0/8"}],"authorities":["df19754a5c3355aa"],"agent":{"version":"0.1.0","sha256":"0594699c377d7597c8f3c18f8f762c56708d0cf25827ca1efcec077d4136885f"}}', 0, NULL, '{}');
  INSERT INTO "attempts" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'grigri-6f9186-0-c85805', '0', '{"version":1,"controller":"762d3070-e82a-4639-808e-0471fc992f86","model":"6dc96af7-2a99-4bd2-8905-43863f6f9186","machine":"0","attempt":"c85805","name":"grigri-6f9186-0-c85805"}', NULL, NULL, 'local-abf0b7cb8366', NULL, '[]', NULL, '[]', 1, NULL, '{"asked":{},"pending":[]}', 'none', NULL);
  INSERT INTO "applications" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'db', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":"on start status-set active"}', 0, 0, '{}', '{}', '{}', 0, 'db/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "applications" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'web', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":""}', 0, 0, '{}', '{}', '{}', 0, 'web/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "units" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'db/0', 'db', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"89de0611-2a07-4bec-ab03-afc197d58709","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 16, 1798717918013, 1798717929436, '{"status":"active","message":"","since":1798717917975,"byCharm":true}', '[]', NULL);
  INSERT INTO "units" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'web/0', 'web', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"89de0611-2a07-4bec-ab03-afc197d58709","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 15, 1798717918093, 1798717918423, '{"status":"unknown","message":"","since":1798717918095,"byCharm":false}', '[]', NULL);
  INSERT INTO "relations" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 0, 'alive', 1798717914347, 'recorded-peer', 'db', 'peer', 'db', 'peer', 'global');
  INSERT INTO "relations" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 1, 'alive', 1798717915183, 'recorded-peer', 'web', 'peer', 'web', 'peer', 'global');
  INSERT INTO "relations" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 2, 'alive', 1798717915803, 'recorded', 'db', 'out', 'web', 'in', 'global');
  INSERT INTO "members" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 0, 'db/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 2, 'db/0', 1, '{"web/0":1}', 0);
  INSERT INTO "members" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 1, 'web/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 2, 'web/0', 1, '{"db/0":1}', 0);
  INSERT INTO "bags" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 0, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 2, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 1, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 2, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "secrets" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'cfd9e1b28114a692a380', '<model>', 'key', '', 1, 1, NULL, NULL, 'no', 0, 1798717916329, 1798717916329);
  INSERT INTO "secret_revisions" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'cfd9e1b28114a692a380', 1, '<model>', 'v1:x4edZRKpX87vk7v5TC0B7vaZPwlSgcS/UzBGGbezm02EFVG/koOy5EDtZt5akFRjzMBu0cmZYZdc+6DCHFwIOQsYi62YhWoCif28qywhJ1wQE1lf6zrImm6nZwQxxJPXbipqkKoBhlFpCAAEh4EEmRsG3zFkC0ZsMWQ+wAq0LKaj8SZ29+7WiITI', NULL, NULL, 0, 'no', 1798717916329, 1798717916329);
  INSERT INTO "operations" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 1, 'juju-exec', '{"command":"sleep 600","timeout":0}', 1, '', 1798717929395, NULL, 35);
  INSERT INTO "tasks" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 2, 1, '0', 'db/0', 'running', 16, 1798717929436, NULL, '', '{}');
  INSERT INTO "accounts" VALUES ('admin', 'admin', 0, 1798717912129, NULL, NULL);
  INSERT INTO "grants" VALUES ('admin', 'controller', '', 'superuser');
  INSERT INTO "grants" VALUES ('admin', 'model', '1288f3c0-e395-4708-8563-5884f6c02173', 'admin');
  INSERT INTO "grants" VALUES ('admin', 'model', '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'admin');
  INSERT INTO "history" VALUES (1, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'user', 1, 1798717913329, 'admin', '  ', 'Added model "shop"', 'add-model');
  INSERT INTO "history" VALUES (2, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'user', 2, 1798717914347, 'admin', ' db ', 'Deployed "db" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (3, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'user', 3, 1798717914347, 'admin', ' db/0 0 ', 'Added unit db/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (4, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'grigri', 1, 1798717914377, '', ' 0 ', 'machine 0: creating grigri-6f9186-0-c85805', 'it has no instance');
  INSERT INTO "history" VALUES (5, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'grigri', 2, 1798717914562, '', ' 0 ', 'machine 0: starting grigri-6f9186-0-c85805', 'it was made, but is not running');
  INSERT INTO "history" VALUES (6, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'user', 4, 1798717915183, 'admin', ' web ', 'Deployed "web" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (7, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'user', 5, 1798717915183, 'admin', ' web/0 0 ', 'Added unit web/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (8, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'user', 6, 1798717915803, 'admin', ' web db ', 'Integrated web:in with db:out', 'integrate');
  INSERT INTO "history" VALUES (9, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'grigri', 3, 1798717915947, '', ' 0 ', 'machine 0: started', 'its agent has enrolled from grigri-6f9186-0-c85805');
  INSERT INTO "history" VALUES (10, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'grigri', 4, 1798717915949, '', ' db ', 'application db: making db/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (11, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'grigri', 5, 1798717915949, '', ' web ', 'application web: making web/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (12, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'user', 7, 1798717916329, 'admin', '  ', 'Added secret "key"', 'add-secret');
  INSERT INTO "history" VALUES (13, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'charm', 1, 1798717917975, 'db/0', ' db/0 ', 'unit db/0: active', '');
  INSERT INTO "history" VALUES (14, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 'user', 8, 1798717929395, 'admin', ' db/0 ', 'Started a command on db/0, as operation 1', 'exec');
  INSERT INTO "status_logs" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'application', 'db', 0, '[{"status":"unset","message":"","since":1798717914347}]', NULL);
  INSERT INTO "status_logs" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'juju-machine', '0', 0, '[{"status":"pending","message":"","since":1798717914347},{"status":"started","message":"","since":1798717915947}]', NULL);
  INSERT INTO "status_logs" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'machine', '0', 0, '[{"status":"pending","message":"","since":1798717914347},{"status":"allocating","message":"starting grigri-6f9186-0-c85805","since":1798717914375},{"status":"running","message":"Running","since":1798717915947}]', NULL);
  INSERT INTO "status_logs" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'juju-unit', 'db/0', 2, '[{"status":"executing","message":"running action juju-exec","since":1798717929436}]', NULL);
  INSERT INTO "status_logs" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'workload', 'db/0', 0, '[{"status":"waiting","message":"waiting for machine","since":1798717914347},{"status":"waiting","message":"agent initialising","since":1798717915947},{"status":"maintenance","message":"installing charm software","since":1798717915949},{"status":"active","message":"","since":1798717917975}]', NULL);
  INSERT INTO "status_logs" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'application', 'web', 0, '[{"status":"unset","message":"","since":1798717915183}]', NULL);
  INSERT INTO "status_logs" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'juju-unit', 'web/0', 1, '[{"status":"executing","message":"running config-changed hook","since":1798717917730},{"status":"executing","message":"running start hook","since":1798717918016},{"status":"executing","message":"running in-relation-joined hook for db/0","since":1798717918191},{"status":"executing","message":"running in-relation-changed hook for db/0","since":1798717918335},{"status":"idle","message":"","since":1798717918423}]', NULL);
  INSERT INTO "status_logs" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'workload', 'web/0', 0, '[{"status":"waiting","message":"waiting for machine","since":1798717915183},{"status":"waiting","message":"agent initialising","since":1798717915947},{"status":"maintenance","message":"installing charm software","since":1798717916602},{"status":"unknown","message":"","since":1798717918095}]', NULL);
  INSERT INTO "status_pages" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'juju-unit', 'db/0', 0, 0, '[{"status":"allocating","message":"","since":1798717914347},{"status":"executing","message":"running install hook","since":1798717915949},{"status":"executing","message":"running peer-relation-created hook","since":1798717916964},{"status":"executing","message":"running out-relation-created hook","since":1798717917159},{"status":"executing","message":"running leader-elected hook","since":1798717917357}]');
  INSERT INTO "status_pages" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'juju-unit', 'web/0', 0, 0, '[{"status":"allocating","message":"","since":1798717915183},{"status":"executing","message":"running install hook","since":1798717916602},{"status":"executing","message":"running peer-relation-created hook","since":1798717917075},{"status":"executing","message":"running in-relation-created hook","since":1798717917268},{"status":"executing","message":"running leader-elected hook","since":1798717917441}]');
  INSERT INTO "status_pages" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', 'juju-unit', 'db/0', 1, 1, '[{"status":"executing","message":"running config-changed hook","since":1798717917594},{"status":"executing","message":"running start hook","since":1798717917861},{"status":"executing","message":"running out-relation-joined hook for web/0","since":1798717918096},{"status":"executing","message":"running out-relation-changed hook for web/0","since":1798717918262},{"status":"idle","message":"","since":1798717918334}]');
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
  INSERT INTO "entries" VALUES (1, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717914444, 2, 1798717914377.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: creating grigri-6f9186-0-c85805: it has no instance');
  INSERT INTO "entries" VALUES (2, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717914688, 2, 1798717914558.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: record instance grigri-6f9186-0-c85805: the cloud lists it');
  INSERT INTO "entries" VALUES (3, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717914688, 2, 1798717914562.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: starting grigri-6f9186-0-c85805: it was made, but is not running');
  INSERT INTO "entries" VALUES (4, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717915980, 2, 1798717915949.0, 'controller-0', 'juju.worker.leadership', 'application db: making db/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (5, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717915980, 2, 1798717915949.0, 'controller-0', 'juju.worker.leadership', 'application web: making web/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (6, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717915980, 2, 1798717915967.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (7, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717916648, 2, 1798717916602.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (8, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917001, 2, 1798717916965.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (9, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917099, 2, 1798717917075.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (10, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917182, 2, 1798717917159.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (11, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917291, 2, 1798717917268.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (12, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917375, 2, 1798717917357.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (13, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917491, 2, 1798717917441.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (14, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917623, 2, 1798717917599.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (15, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917757, 2, 1798717917732.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (16, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717917883, 2, 1798717917861.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (17, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717918030, 2, 1798717918016.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (18, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717918121, 2, 1798717918096.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-joined hook for web/0: web/0 has entered the relation');
  INSERT INTO "entries" VALUES (19, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717918209, 2, 1798717918191.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-joined hook for db/0: db/0 has entered the relation');
  INSERT INTO "entries" VALUES (20, '6dc96af7-2a99-4bd2-8905-43863f6f9186', 1798717918287, 2, 1798717918267.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-changed hook for web/0: web/0 has just joined');
  INSERT INTO "receipts" VALUES ('6dc96af7-2a99-4bd2-8905-43863f6f9186', '0', '8794728f2f29ea6e', 1);
  PRAGMA user_version = 1;
controller/sealed.txt: v1:kRPBJWv/w4G0/nsSk07GPFntou0RveukPz51tjHQqns5Bw==
client/accounts.yaml: |
  grigri-format: 1
  controllers:
    kept:
      user: admin
      password: "84cd0fc6f73a772d8b90577acaf98bd6da4fce7b83757e2d"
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
      uuid: "762d3070-e82a-4639-808e-0471fc992f86"
      api-endpoints: ["127.0.0.1:17070"]
      ca-cert: |
        -----BEGIN CERTIFICATE-----
        MIIB1TCCAXugAwIBAgIRATprRpwzMTaYXHAA6PjW5+IwCgYIKoZIzj0EAwIwSjEP
        MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNzYyZDMwNzAtZTgy
        YS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MB4XDTI2MTIyNDExNTE0OVoXDTQ2MTIy
        NjExNTE0OVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
        NzYyZDMwNzAtZTgyYS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MFkwEwYHKoZIzj0C
        AQYIKoZIzj0DAQcDQgAETRh0G6IlI/xBmV/5jajyGdfSk2WIysYeMOpVwvSVAgaX
        UB7vb1r4fdqCoOFllWFcDagA84JxqsuSDcp7iDH8SKNCMEAwDwYDVR0TAQH/BAUw
        AwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFIHhws85as6z6H7psR66QOSD
        F6flMAoGCCqGSM49BAMCA0gAMEUCIQC4yL5RjWbreaf3lxSH7XOhtQ5i/mKXVTmn
        k6wJ7xhHigIgPdEAFbJtiNYFy2+AXr0QcCrUJUlq6ye+hCaCftmJOac=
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
          uuid: "1288f3c0-e395-4708-8563-5884f6c02173"
          type: iaas
        admin/shop:
          uuid: "6dc96af7-2a99-4bd2-8905-43863f6f9186"
          type: iaas
      grigri-places: [{"model": "admin/shop", "cloud": "local", "region": "localhost"}]
      current-model: admin/shop
controller/certificates.json: '{"version":1,"authority":{"cert":"-----BEGIN CERTIFICATE-----\nMIIB1TCCAXugAwIBAgIRATprRpwzMTaYXHAA6PjW5+IwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNzYyZDMwNzAtZTgy\nYS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MB4XDTI2MTIyNDExNTE0OVoXDTQ2MTIy\nNjExNTE0OVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nNzYyZDMwNzAtZTgyYS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAETRh0G6IlI/xBmV/5jajyGdfSk2WIysYeMOpVwvSVAgaX\nUB7vb1r4fdqCoOFllWFcDagA84JxqsuSDcp7iDH8SKNCMEAwDwYDVR0TAQH/BAUw\nAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFIHhws85as6z6H7psR66QOSD\nF6flMAoGCCqGSM49BAMCA0gAMEUCIQC4yL5RjWbreaf3lxSH7XOhtQ5i/mKXVTmn\nk6wJ7xhHigIgPdEAFbJtiNYFy2+AXr0QcCrUJUlq6ye+hCaCftmJOac=\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgzsRLkal/LGLmsYKm\nN4Oabb3f0wxK9BVWAnKH75hx5JuhRANCAARNGHQboiUj/EGZX/mNqPIZ19KTZYjK\nxh4w6lXC9JUCBpdQHu9vWvh92oKg4WWVYVwNqADzgnGqy5INynuIMfxI\n-----END PRIVATE KEY-----\n"},"server":{"cert":"-----BEGIN CERTIFICATE-----\nMIICFTCCAbygAwIBAgIRAcfSIuh3jboDECJz62xqj10wCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNzYyZDMwNzAtZTgy\nYS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MB4XDTI2MTIyNDExNTE0OVoXDTI3MTIz\nMTExNTE0OVowKjEPMA0GA1UEChMGZ3JpZ3JpMRcwFQYDVQQDEw5qdWp1LWFwaXNl\ncnZlcjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABFa0J00+dgjo/8xlp30xCLch\nty+mNjGmvnkJJqhEduEXyZ6UTwPRg/g6NUoR3HyFX/LoycB2oZm+pQ4IUgvviU2j\ngaIwgZ8wDAYDVR0TAQH/BAIwADAOBgNVHQ8BAf8EBAMCB4AwEwYDVR0lBAwwCgYI\nKwYBBQUHAwEwKgYDVR0RBCMwIYIOanVqdS1hcGlzZXJ2ZXKCCWxvY2FsaG9zdIcE\nfwAAATAdBgNVHQ4EFgQURotR/5l41j7GjnRT914p2Gq3yMgwHwYDVR0jBBgwFoAU\ngeHCzzlqzrPofumxHrpA5IMXp+UwCgYIKoZIzj0EAwIDRwAwRAIgVhd7g5oVAN2s\nVDt5k1FKE7TaOGBbpXmvBm/FD9XonBACICCFoLjdXo4aWK1C0HNyBpoY0ql9RmMu\nZu7VquxYS8aA\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgCfpbrVLCCmRg1a5+\ncezDDJP86L8QmXaG4NpOlj6wd8yhRANCAARWtCdNPnYI6P/MZad9MQi3IbcvpjYx\npr55CSaoRHbhF8melE8D0YP4OjVKEdx8hV/y6MnAdqGZvqUOCFIL74lN\n-----END PRIVATE KEY-----\n"}}'
controller/daemon.json: '{"version":1,"process":{"pid":31172,"birth":"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 251824"},"port":17070,"ready":true}'
controller/manifest.json: '{"version":1,"uuid":"762d3070-e82a-4639-808e-0471fc992f86","password":"84cd0fc6f73a772d8b90577acaf98bd6da4fce7b83757e2d","name":"kept","config":{},"modelDefaults":{},"apiPort":null,"listenAddress":"","cloud":{"name":"local","type":"local","settings":{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]"}},"stage":"ready","parked":false,"notes":[]}'
controller/release.json: '{"version":1,"current":{"version":"0.1.0","id":"e24d3857f781eeda"}}'
controller/vault-key.json: '{"version":1,"key":"ad648f1bc90e4905e4225d373615b863638f20fb9a662a48811c8339641e41b8"}'
cloud/machines/one/machine.json: '{"version":1,"nonce":"ed3f2855-82ed-45f1-b56c-89168f733431","mark":{"version":1,"controller":"762d3070-e82a-4639-808e-0471fc992f86","model":"6dc96af7-2a99-4bd2-8905-43863f6f9186","machine":"0","attempt":"c85805","name":"grigri-6f9186-0-c85805"},"name":"grigri-6f9186-0-c85805","address":"127.0.0.1","intent":"run"}'
cloud/run/one/run.json: '{"supervisor":{"pid":30857,"birth":"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 251019"},"root":"/fixture/data/local/kept/machines/machines/grigri-6f9186-0-c85805/root","version":1}'
machine/var/lib/juju/seed.json: '{"version":1,"controller":"762d3070-e82a-4639-808e-0471fc992f86","model":"6dc96af7-2a99-4bd2-8905-43863f6f9186","machine":"0","attempt":"c85805","token":"94893d79ceec723a16e0ce56337636e4e76d686585adc4be819e473eaeedcd8c","base":"debian@12","caCert":"-----BEGIN CERTIFICATE-----\nMIIB1TCCAXugAwIBAgIRATprRpwzMTaYXHAA6PjW5+IwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNzYyZDMwNzAtZTgy\nYS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MB4XDTI2MTIyNDExNTE0OVoXDTQ2MTIy\nNjExNTE0OVowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nNzYyZDMwNzAtZTgyYS00NjM5LTgwOGUtMDQ3MWZjOTkyZjg2MFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAETRh0G6IlI/xBmV/5jajyGdfSk2WIysYeMOpVwvSVAgaX\nUB7vb1r4fdqCoOFllWFcDagA84JxqsuSDcp7iDH8SKNCMEAwDwYDVR0TAQH/BAUw\nAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFIHhws85as6z6H7psR66QOSD\nF6flMAoGCCqGSM49BAMCA0gAMEUCIQC4yL5RjWbreaf3lxSH7XOhtQ5i/mKXVTmn\nk6wJ7xhHigIgPdEAFbJtiNYFy2+AXr0QcCrUJUlq6ye+hCaCftmJOac=\n-----END CERTIFICATE-----\n","addresses":["unix:controller/api.sock"]}'
machine/var/lib/juju/program.json: '{"version":1,"current":"0594699c377d7597c8f3c18f8f762c56708d0cf25827ca1efcec077d4136885f"}'
machine/identity.json: '{"version":1,"attempt":"c85805","credential":"971cd93d693988f5e81ae45e857fe60c8d43659ec336ba9b081a49eece7e8e48","epoch":1}'
machine/run.jsonl: |-
  
  {"version":1,"id":15,"processes":"{\"leader\":31010,\"birth\":\"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 251384\",\"context\":\"web/0-in-relation-changed-c24f2038ffea825e\"}"}
  {"version":1,"id":15,"outcome":{"kind":"completed","writes":{"relations":[],"state":{}}}}
machine/unit.json: '{"version":1,"charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","whole":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","patched":[],"paths":["config.yaml","dispatch","metadata.yaml"]}'
machine/tasks/1.json: '{"version":1,"id":16,"processes":"{\"leader\":31499,\"birth\":\"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 252518\",\"context\":\"db/0-juju-exec-71c0274d1bc51f40\"}"}'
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
