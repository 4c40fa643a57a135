export const statusLogSchema = "";
