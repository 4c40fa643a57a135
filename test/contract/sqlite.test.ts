import { readFileSync } from "node:fs";
import { folderStorage } from "../../src/controller/daemon/storage.ts";
import { migrations } from "../../src/store/migrations.ts";
import { openDatabase } from "../../src/store/sqlite.ts";
import { newFolder, storeContract } from "./store-contract.ts";

storeContract(async () => {
  const folder = newFolder();
  const path = folder.path("database");
  return {
    open: async (clock, bounds) => folderStorage(folder, clock, () => {}, bounds),
    async makeNewer() {
      const database = openDatabase(path);
      database.exec(`PRAGMA user_version = ${migrations.length + 1}; PRAGMA wal_checkpoint(TRUNCATE)`);
      database.close();
      return () => readFileSync(path, "base64");
    },
  };
});
