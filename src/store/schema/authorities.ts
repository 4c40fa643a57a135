export const authoritySchema = `
  CREATE TABLE authorities (
    serial BIGINT PRIMARY KEY, stage TEXT NOT NULL, cert TEXT NOT NULL, sealed_key TEXT, link TEXT,
    since BIGINT NOT NULL, users JSON_TEXT NOT NULL
  );
`;
