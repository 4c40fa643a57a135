export const historySchema = "";
