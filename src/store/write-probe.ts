import type { Database } from "./sqlite.ts";

/** An empty transaction never reaches the disk, so it would prove nothing. */
export function probeWriting(database: Database): void {
  database.exec("INSERT INTO write_probe VALUES (0, 0) ON CONFLICT (id) DO UPDATE SET count = count + 1");
}
