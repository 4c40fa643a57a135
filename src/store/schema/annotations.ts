export const annotationSchema = `
  CREATE TABLE annotations (
    model_uuid TEXT NOT NULL REFERENCES models, entity TEXT NOT NULL, data JSON_TEXT NOT NULL,
    PRIMARY KEY (model_uuid, entity)
  );
`;
