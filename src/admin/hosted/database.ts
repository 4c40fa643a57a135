import { readFileSync } from "node:fs";
import { parseDatabaseUrl } from "../../base/database-url.ts";
import { controllerFiles } from "../../host/controller-folder.ts";

/** The files that tell an instance of its database, by their paths in its folder. Those that the URL names go too. */
export function databaseFiles(given: string, folder: string): Record<string, string> {
  const parsed = parseDatabaseUrl(given);
  const files: Record<string, string> = {};
  const url = given.replace(/(?<=[?&])(sslrootcert|sslcert|sslkey)=[^&]*/g, (_, name: "sslcert") => {
    const path = `${controllerFiles.databaseTls}/${name}.pem`;
    files[path] = readFileSync(parsed[name] ?? "", "utf8");
    return `${name}=${folder}/${path}`;
  });
  return { ...files, [controllerFiles.databaseUrl]: JSON.stringify({ version: 1, url }) };
}
