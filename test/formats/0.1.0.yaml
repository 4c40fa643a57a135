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
  INSERT INTO "controllers" VALUES ('5d0661c1-193f-476f-8e2d-bb9e90488dcd', 'kept', 'alive', 1, '-----BEGIN CERTIFICATE-----
  MIIB2TCCAX6gAwIBAgIRActbt+LcIDcPwHz5dOoxoNwwCgYIKoZIzj0EAwIwSjEP
  MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNWQwNjYxYzEtMTkz
  Zi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMB4XDTI2MTIxODIxMjMwNFoXDTQ2MTIy
  MDIxMjMwNFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
  NWQwNjYxYzEtMTkzZi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMFkwEwYHKoZIzj0C
  AQYIKoZIzj0DAQcDQgAES7x/YiNFZ+Yy7fLLiANL9hU4Gxa4hVbcNlXp+mtbo+xW
  3wH6o2cv2080AMoVDi6R0YrB6d3CiLKue8Rb7BG7WqNFMEMwEgYDVR0TAQH/BAgw
  BgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFDNv8LlhWgGzTZjuDdmG
  NA2ExLUyMAoGCCqGSM49BAMCA0kAMEYCIQC5J98DLUhdwAInqcfbJOaZjnMta5Ls
  v+SAqPr8g3v3HgIhAL+c057DlHTvW4imm9Plw0ewGosb1ZwfwwzTjZBRqfbb
  -----END CERTIFICATE-----
  ', 'local', '{}');
  INSERT INTO "users" VALUES ('admin', 'sha256:e47b48c4aa47726438efe2825ad334a9ab108ca40e49dbd1d5a01c3c967a9868');
  INSERT INTO "definitions" VALUES ('local', '{"type":"local","authTypes":["empty"],"endpoint":"","regions":[{"name":"localhost","endpoint":""}],"config":{},"caCertificates":[]}');
  INSERT INTO "clouds" VALUES ('local', 'local', 'local', '{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]","identity":"local:/fixture/data/local/kept/machines"}', NULL, '{"identity":"local:/fixture/data/local/kept/machines","bases":["debian@12"],"architecture":"amd64","constraints":["arch"],"zones":[],"isolated":false}');
  INSERT INTO "models" VALUES ('5ea724a9-dee5-4914-8f16-255952751582', 'controller', 'admin', 'local', 1, 1798233785129, '{}', '', NULL);
  INSERT INTO "models" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'shop', 'admin', 'local', 0, 1798233785573, '{}', '', NULL);
  INSERT INTO "counters" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'charm recorder', 1);
  INSERT INTO "counters" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'relation', 3);
  INSERT INTO "counters" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'machine', 1);
  INSERT INTO "counters" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'unit db', 1);
  INSERT INTO "counters" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'unit web', 1);
  INSERT INTO "counters" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'run', 17);
  INSERT INTO "counters" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'secret bytes', 187);
  INSERT INTO "counters" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'task', 2);
  INSERT INTO "charms" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 0, '{"name":"recorder","summary":"Writes down its hooks","description":"For tests. All units of a machine share one journal, which outlasts them.","subordinate":false,"kubernetes":false,"endpoints":[{"name":"out","role":"provider","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"in","role":"requirer","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"peer","role":"peer","interface":"recorded-peer","scope":"global","limit":null,"optional":false},{"name":"juju-info","role":"provider","interface":"juju-info","scope":"global","limit":null,"optional":false}],"extraBindings":[],"bases":[],"storage":[],"resources":[],"unmetAssumptions":[],"options":{"script":{"type":"string","default":"","description":"Shell text that every hook runs, with the functions of dispatch."},"value":{"type":"string","default":"","description":"Something to change."}},"actions":{},"lxdProfile":null,"revision":0}');
  INSERT INTO "machines" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', '0', 'alive', 1798233790474, 'debian@12', '', 'units', 1, NULL, NULL, 'grigri-dfac20-0-7228b1', '1daf88ec1c69612280cb6e8046b0ebcd883bedd8ba150ede7dce9587d38be186', '{"boot":"c003c6ed-adb7-40c1-8733-c00631b40935","hostname":"host","cores":2,"memory":24102,"interfaces":[{"name":"lo","mac":"00:00:00:00:00:00","address":"127.0.0.1","cidr":"127.0.0.0/8"}],"agent":{"version":"0.1.0","sha256":"12eb31628a2f12a95e5ead07daeb375ab474c2c979e7c56972edcf0da3442676"}}', 0, NULL, '{}');
  INSERT INTO "attempts" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'grigri-dfac20-0-7228b1', '0', '{"version":1,"controller":"5d0661c1-193f-476f-8e2d-bb9e90488dcd","model":"8c8f48d1-5bcc-47e0-8061-32b5b6dfac20","machine":"0","attempt":"7228b1","name":"grigri-dfac20-0-7228b1"}', NULL, NULL, 'local-d84189841197', NULL, '[]', NULL, '[]', 1, NULL, '{"asked":{},"pending":[]}', 'none', NULL);
  INSERT INTO "applications" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'db', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":"on start status-set active"}', 0, 0, '{}', '{}', '{}', 0, 'db/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "applications" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'web', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":""}', 0, 0, '{}', '{}', '{}', 0, 'web/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "units" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'db/0', 'db', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"c003c6ed-adb7-40c1-8733-c00631b40935","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 16, 1798233787366, 1798233790844, '{"status":"active","message":"","since":1798233787356,"byCharm":true}', '[]', NULL);
  INSERT INTO "units" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'web/0', 'web', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"c003c6ed-adb7-40c1-8733-c00631b40935","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 15, 1798233787399, 1798233787559, '{"status":"unknown","message":"","since":1798233787400,"byCharm":false}', '[]', NULL);
  INSERT INTO "relations" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 0, 'alive', 1798233785975, 'recorded-peer', 'db', 'peer', 'db', 'peer', 'global');
  INSERT INTO "relations" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1, 'alive', 1798233786472, 'recorded-peer', 'web', 'peer', 'web', 'peer', 'global');
  INSERT INTO "relations" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 2, 'alive', 1798233786692, 'recorded', 'db', 'out', 'web', 'in', 'global');
  INSERT INTO "members" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 0, 'db/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 2, 'db/0', 1, '{"web/0":1}', 0);
  INSERT INTO "members" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1, 'web/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 2, 'web/0', 1, '{"db/0":1}', 0);
  INSERT INTO "bags" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 0, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 2, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 2, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "secrets" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', '63ee0f940581fe59dad0', '<model>', 'key', '', 1, 1, NULL, NULL, 'no', 0, 1798233786955, 1798233786955);
  INSERT INTO "secret_revisions" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', '63ee0f940581fe59dad0', 1, '<model>', 'v1:kaFPnp8pkpcl0DDs9AsnLmC00nEapQtkLMCXlSaB4QaYTBVkkkPqCtBvCmUI+Z60MdOyL6HZuX1XBPZKXmxlbisTDsDuDUYlWP7bPFf3PBYZzHoVQdA6HpnPtiNdsG5m9limQygpJbehspMpT5uoOn3fQiB8cDe45AsEDWKmCGpUbIqtSioWo2B4', NULL, NULL, 0, 'no', 1798233786955, 1798233786955);
  INSERT INTO "operations" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1, 'juju-exec', '{"command":"sleep 600","timeout":0}', 1, '', 1798233790841, NULL, 35);
  INSERT INTO "tasks" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 2, 1, '0', 'db/0', 'running', 16, 1798233790844, NULL, '', '{}');
  INSERT INTO "accounts" VALUES ('admin', 'admin', 0, 1798233785129, NULL, NULL);
  INSERT INTO "grants" VALUES ('admin', 'controller', '', 'superuser');
  INSERT INTO "grants" VALUES ('admin', 'model', '5ea724a9-dee5-4914-8f16-255952751582', 'admin');
  INSERT INTO "grants" VALUES ('admin', 'model', '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'admin');
  INSERT INTO "history" VALUES (1, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'user', 1, 1798233785573, 'admin', '  ', 'Added model "shop"', 'add-model');
  INSERT INTO "history" VALUES (2, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'user', 2, 1798233785975, 'admin', ' db ', 'Deployed "db" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (3, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'user', 3, 1798233785975, 'admin', ' db/0 0 ', 'Added unit db/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (4, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'grigri', 1, 1798233785983, '', ' 0 ', 'machine 0: creating grigri-dfac20-0-7228b1', 'it has no instance');
  INSERT INTO "history" VALUES (5, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'grigri', 2, 1798233786065, '', ' 0 ', 'machine 0: starting grigri-dfac20-0-7228b1', 'it was made, but is not running');
  INSERT INTO "history" VALUES (6, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'user', 4, 1798233786472, 'admin', ' web ', 'Deployed "web" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (7, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'user', 5, 1798233786472, 'admin', ' web/0 0 ', 'Added unit web/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (8, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'grigri', 3, 1798233786588, '', ' 0 ', 'machine 0: started', 'its agent has enrolled from grigri-dfac20-0-7228b1');
  INSERT INTO "history" VALUES (9, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'grigri', 4, 1798233786589, '', ' db ', 'application db: making db/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (10, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'grigri', 5, 1798233786590, '', ' web ', 'application web: making web/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (11, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'user', 6, 1798233786692, 'admin', ' web db ', 'Integrated web:in with db:out', 'integrate');
  INSERT INTO "history" VALUES (12, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'user', 7, 1798233786955, 'admin', '  ', 'Added secret "key"', 'add-secret');
  INSERT INTO "history" VALUES (13, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'charm', 1, 1798233787356, 'db/0', ' db/0 ', 'unit db/0: active', '');
  INSERT INTO "history" VALUES (14, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'user', 8, 1798233790841, 'admin', ' db/0 ', 'Started a command on db/0, as operation 1', 'exec');
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'application', 'db', 1, 'unset', '', 1798233785975);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-machine', '0', 1, 'pending', '', 1798233785975);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'machine', '0', 1, 'pending', '', 1798233785975);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 1, 'allocating', '', 1798233785975);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'workload', 'db/0', 1, 'waiting', 'waiting for machine', 1798233785975);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'machine', '0', 2, 'allocating', 'starting grigri-dfac20-0-7228b1', 1798233785982);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'application', 'web', 1, 'unset', '', 1798233786472);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 1, 'allocating', '', 1798233786472);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'workload', 'web/0', 1, 'waiting', 'waiting for machine', 1798233786472);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-machine', '0', 2, 'started', '', 1798233786588);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'machine', '0', 3, 'running', 'Running', 1798233786588);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'workload', 'db/0', 2, 'waiting', 'agent initialising', 1798233786588);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'workload', 'web/0', 2, 'waiting', 'agent initialising', 1798233786588);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 2, 'executing', 'running install hook', 1798233786590);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'workload', 'db/0', 3, 'maintenance', 'installing charm software', 1798233786590);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 3, 'executing', 'running peer-relation-created hook', 1798233787041);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 2, 'executing', 'running install hook', 1798233786914);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'workload', 'web/0', 3, 'maintenance', 'installing charm software', 1798233786914);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 3, 'executing', 'running peer-relation-created hook', 1798233787096);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 4, 'executing', 'running out-relation-created hook', 1798233787127);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 4, 'executing', 'running in-relation-created hook', 1798233787151);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 5, 'executing', 'running leader-elected hook', 1798233787185);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 5, 'executing', 'running leader-elected hook', 1798233787224);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 6, 'executing', 'running config-changed hook', 1798233787261);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 6, 'executing', 'running config-changed hook', 1798233787281);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 7, 'executing', 'running start hook', 1798233787314);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 7, 'executing', 'running start hook', 1798233787367);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'workload', 'db/0', 4, 'active', '', 1798233787356);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 8, 'executing', 'running out-relation-joined hook for web/0', 1798233787401);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 8, 'executing', 'running in-relation-joined hook for db/0', 1798233787438);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'workload', 'web/0', 4, 'unknown', '', 1798233787400);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 9, 'executing', 'running out-relation-changed hook for web/0', 1798233787481);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 9, 'executing', 'running in-relation-changed hook for db/0', 1798233787528);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 10, 'idle', '', 1798233787527);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'web/0', 10, 'idle', '', 1798233787559);
  INSERT INTO "past_statuses" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 'juju-unit', 'db/0', 11, 'executing', 'running action juju-exec', 1798233790844);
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
  INSERT INTO "entries" VALUES (1, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233785984, 2, 1798233785984.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: creating grigri-dfac20-0-7228b1: it has no instance');
  INSERT INTO "entries" VALUES (2, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233786064, 2, 1798233786064.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: record instance grigri-dfac20-0-7228b1: the cloud lists it');
  INSERT INTO "entries" VALUES (3, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233786065, 2, 1798233786065.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: starting grigri-dfac20-0-7228b1: it was made, but is not running');
  INSERT INTO "entries" VALUES (4, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233786589, 2, 1798233786589.0, 'controller-0', 'juju.worker.leadership', 'application db: making db/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (5, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233786590, 2, 1798233786590.0, 'controller-0', 'juju.worker.leadership', 'application web: making web/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (6, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233786603, 2, 1798233786603.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (7, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233786914, 2, 1798233786914.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (8, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787041, 2, 1798233787041.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (9, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787097, 2, 1798233787097.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (10, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787128, 2, 1798233787128.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (11, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787151, 2, 1798233787151.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (12, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787185, 2, 1798233787185.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (13, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787224, 2, 1798233787224.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (14, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787261, 2, 1798233787261.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (15, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787281, 2, 1798233787281.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (16, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787314, 2, 1798233787314.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (17, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787367, 2, 1798233787367.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (18, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787401, 2, 1798233787401.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-joined hook for web/0: web/0 has entered the relation');
  INSERT INTO "entries" VALUES (19, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787438, 2, 1798233787438.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-joined hook for db/0: db/0 has entered the relation');
  INSERT INTO "entries" VALUES (20, '8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', 1798233787481, 2, 1798233787481.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-changed hook for web/0: web/0 has just joined');
  INSERT INTO "receipts" VALUES ('8c8f48d1-5bcc-47e0-8061-32b5b6dfac20', '0', '10ffcd19464e3d8f', 1);
  PRAGMA user_version = 1;
controller/sealed.txt: v1:zHeXjUvS+iCQDj4IzMZzt+898nOoak49XRjCfXKFvIqENg==
client/accounts.yaml: |
  grigri-format: 1
  controllers:
    kept:
      user: admin
      password: e89340d3eb01c0ad718343673732676a917a868214d542c3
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
      uuid: "5d0661c1-193f-476f-8e2d-bb9e90488dcd"
      api-endpoints: ["127.0.0.1:17070"]
      ca-cert: |
        -----BEGIN CERTIFICATE-----
        MIIB2TCCAX6gAwIBAgIRActbt+LcIDcPwHz5dOoxoNwwCgYIKoZIzj0EAwIwSjEP
        MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNWQwNjYxYzEtMTkz
        Zi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMB4XDTI2MTIxODIxMjMwNFoXDTQ2MTIy
        MDIxMjMwNFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
        NWQwNjYxYzEtMTkzZi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMFkwEwYHKoZIzj0C
        AQYIKoZIzj0DAQcDQgAES7x/YiNFZ+Yy7fLLiANL9hU4Gxa4hVbcNlXp+mtbo+xW
        3wH6o2cv2080AMoVDi6R0YrB6d3CiLKue8Rb7BG7WqNFMEMwEgYDVR0TAQH/BAgw
        BgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFDNv8LlhWgGzTZjuDdmG
        NA2ExLUyMAoGCCqGSM49BAMCA0kAMEYCIQC5J98DLUhdwAInqcfbJOaZjnMta5Ls
        v+SAqPr8g3v3HgIhAL+c057DlHTvW4imm9Plw0ewGosb1ZwfwwzTjZBRqfbb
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
          uuid: "5ea724a9-dee5-4914-8f16-255952751582"
          type: iaas
        admin/shop:
          uuid: "8c8f48d1-5bcc-47e0-8061-32b5b6dfac20"
          type: iaas
      grigri-places: [{"model": "admin/shop", "cloud": "local", "region": "localhost"}]
      current-model: admin/shop
controller/certificates.json: '{"version":1,"authority":{"cert":"-----BEGIN CERTIFICATE-----\nMIIB2TCCAX6gAwIBAgIRActbt+LcIDcPwHz5dOoxoNwwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNWQwNjYxYzEtMTkz\nZi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMB4XDTI2MTIxODIxMjMwNFoXDTQ2MTIy\nMDIxMjMwNFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nNWQwNjYxYzEtMTkzZi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAES7x/YiNFZ+Yy7fLLiANL9hU4Gxa4hVbcNlXp+mtbo+xW\n3wH6o2cv2080AMoVDi6R0YrB6d3CiLKue8Rb7BG7WqNFMEMwEgYDVR0TAQH/BAgw\nBgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFDNv8LlhWgGzTZjuDdmG\nNA2ExLUyMAoGCCqGSM49BAMCA0kAMEYCIQC5J98DLUhdwAInqcfbJOaZjnMta5Ls\nv+SAqPr8g3v3HgIhAL+c057DlHTvW4imm9Plw0ewGosb1ZwfwwzTjZBRqfbb\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgA2ePUQmOGKV2/5o6\noK3ZTlJwmMqZZRMUPPAgRVjxbqKhRANCAARLvH9iI0Vn5jLt8suIA0v2FTgbFriF\nVtw2Ven6a1uj7FbfAfqjZy/bTzQAyhUOLpHRisHp3cKIsq57xFvsEbta\n-----END PRIVATE KEY-----\n"},"server":{"cert":"-----BEGIN CERTIFICATE-----\nMIICFTCCAbygAwIBAgIRAZmInZ/hSPYeWmzfmBLOjlgwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNWQwNjYxYzEtMTkz\nZi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMB4XDTI2MTIxODIxMjMwNFoXDTI3MTIy\nNTIxMjMwNFowKjEPMA0GA1UEChMGZ3JpZ3JpMRcwFQYDVQQDEw5qdWp1LWFwaXNl\ncnZlcjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABIG5UKQSnpWSry67Kbi/jcYU\n0WdHIUxljOZUt3vcBKM10NyzR4KzHRMZrMKDTRJ/R+ISkXCcOju0HeH1Whu7js+j\ngaIwgZ8wDAYDVR0TAQH/BAIwADAOBgNVHQ8BAf8EBAMCB4AwEwYDVR0lBAwwCgYI\nKwYBBQUHAwEwKgYDVR0RBCMwIYIOanVqdS1hcGlzZXJ2ZXKCCWxvY2FsaG9zdIcE\nfwAAATAdBgNVHQ4EFgQUMd0uPuYj+SCgt3D/Ejm6rmir/2QwHwYDVR0jBBgwFoAU\nM2/wuWFaAbNNmO4N2YY0DYTEtTIwCgYIKoZIzj0EAwIDRwAwRAIgSVNa6+uQR7tA\nfyHAEPHVGOKGU2z3JdTFYVDD8QJhHnECIA2zoNLdPf7jjbItAXqX6DQilqROR3PU\n1I5EJDEC4G0c\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgDl6fGx53BDiXAKRs\nTeTfuy2BsYsbSUpJpNr/yrQyd2ChRANCAASBuVCkEp6Vkq8uuym4v43GFNFnRyFM\nZYzmVLd73ASjNdDcs0eCsx0TGazCg00Sf0fiEpFwnDo7tB3h9Vobu47P\n-----END PRIVATE KEY-----\n"}}'
controller/daemon.json: '{"version":1,"process":{"pid":4165,"birth":"a84fc3fa-800b-407d-8ac5-9335ebaae778 749257"},"port":17070,"ready":true}'
controller/manifest.json: '{"version":1,"uuid":"5d0661c1-193f-476f-8e2d-bb9e90488dcd","password":"e89340d3eb01c0ad718343673732676a917a868214d542c3","name":"kept","config":{},"modelDefaults":{},"apiPort":null,"listenAddress":"","cloud":{"name":"local","type":"local","settings":{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]"}},"stage":"ready","parked":false,"notes":[]}'
controller/release.json: '{"version":1,"current":{"version":"0.1.0","id":"1fc4b06719640d9b"}}'
controller/vault-key.json: '{"version":1,"key":"a0815a3a82c071a09432d21b9ff8f1366182eb6a44bec29093ff98ed1a077e1c"}'
cloud/machines/one/machine.json: '{"version":1,"nonce":"54e526a4-ede2-4ae6-a906-9b19b856d5de","mark":{"version":1,"controller":"5d0661c1-193f-476f-8e2d-bb9e90488dcd","model":"8c8f48d1-5bcc-47e0-8061-32b5b6dfac20","machine":"0","attempt":"7228b1","name":"grigri-dfac20-0-7228b1"},"name":"grigri-dfac20-0-7228b1","address":"127.0.0.1","intent":"run"}'
cloud/run/one/run.json: '{"supervisor":{"pid":4048,"birth":"a84fc3fa-800b-407d-8ac5-9335ebaae778 749007"},"root":"/fixture/data/local/kept/machines/machines/grigri-dfac20-0-7228b1/root","version":1}'
machine/var/lib/juju/seed.json: '{"version":1,"controller":"5d0661c1-193f-476f-8e2d-bb9e90488dcd","model":"8c8f48d1-5bcc-47e0-8061-32b5b6dfac20","machine":"0","attempt":"7228b1","token":"77c7ef136a2c4f3a9f22caf34f53e109a4a6fcb90bcaf9f31b4836cb9fd3f5ae","base":"debian@12","caCert":"-----BEGIN CERTIFICATE-----\nMIIB2TCCAX6gAwIBAgIRActbt+LcIDcPwHz5dOoxoNwwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgNWQwNjYxYzEtMTkz\nZi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMB4XDTI2MTIxODIxMjMwNFoXDTQ2MTIy\nMDIxMjMwNFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nNWQwNjYxYzEtMTkzZi00NzZmLThlMmQtYmI5ZTkwNDg4ZGNkMFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAES7x/YiNFZ+Yy7fLLiANL9hU4Gxa4hVbcNlXp+mtbo+xW\n3wH6o2cv2080AMoVDi6R0YrB6d3CiLKue8Rb7BG7WqNFMEMwEgYDVR0TAQH/BAgw\nBgEB/wIBADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFDNv8LlhWgGzTZjuDdmG\nNA2ExLUyMAoGCCqGSM49BAMCA0kAMEYCIQC5J98DLUhdwAInqcfbJOaZjnMta5Ls\nv+SAqPr8g3v3HgIhAL+c057DlHTvW4imm9Plw0ewGosb1ZwfwwzTjZBRqfbb\n-----END CERTIFICATE-----\n","addresses":["unix:controller/api.sock"]}'
machine/var/lib/juju/program.json: '{"version":1,"current":"12eb31628a2f12a95e5ead07daeb375ab474c2c979e7c56972edcf0da3442676"}'
machine/identity.json: '{"version":1,"attempt":"7228b1","credential":"a60eb28e954e154b5c058fb3b3d2bd9e91df0ba52e90e83cc4e30504943c7e64","epoch":1}'
machine/run.jsonl: |-

  {"version":1,"id":15,"processes":"{\"leader\":4133,\"birth\":\"a84fc3fa-800b-407d-8ac5-9335ebaae778 749153\",\"context\":\"web/0-in-relation-changed-d05ec96c70ae305b\"}"}
  {"version":1,"id":15,"outcome":{"kind":"completed","writes":{"relations":[],"state":{}}}}
machine/unit.json: '{"version":1,"charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","whole":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","patched":[],"paths":["config.yaml","dispatch","metadata.yaml"]}'
machine/tasks/1.json: '{"version":1,"id":16,"processes":"{\"leader\":4203,\"birth\":\"a84fc3fa-800b-407d-8ac5-9335ebaae778 749485\",\"context\":\"db/0-juju-exec-ce967036b9971147\"}"}'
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
