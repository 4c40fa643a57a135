export const resourceSchema = "";
