/** Users, what they may do, and the commands that are disabled. */
export const accessSchema = `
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
`;
