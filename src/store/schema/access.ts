export const accessSchema = "";
