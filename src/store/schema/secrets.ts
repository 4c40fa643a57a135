export const secretSchema = "";
