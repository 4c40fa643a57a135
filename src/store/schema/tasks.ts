export const taskSchema = "";
