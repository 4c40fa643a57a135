export const restoreSchema = "";
