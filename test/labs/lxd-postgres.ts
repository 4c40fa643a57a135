/** The command line on the lab's LXD, with a database on the lab's bridge for a hosted controller. */
import { afterAll, beforeAll, expect } from "vitest";
import { lab } from "./lab.ts";
import { containers, Scene } from "./lxd-scene.ts";
import { PostgresServer } from "./postgres-server.ts";

export let scene: Scene;
export let url: string;
let server: PostgresServer;

/** Sets `scene` and `url` for the file that calls it. */
export function useSceneWithDatabase(): void {
  beforeAll(async () => {
    const { LXD_LAB_GATEWAY: gateway } = await lab.env();
    // enable-ha waits for instances to boot.
    scene = Object.assign(await Scene.open(), { commandMs: 600_000 });
    server = await PostgresServer.start({ addresses: [gateway] });
    url = await server.createDatabase(gateway);
  });
  afterAll(() => scene.close().finally(() => server?.destroy()));
}

export const sql = (statement: string) => server.sql(url, statement);

export async function destroyLeavingNothing(controller: string): Promise<void> {
  await scene.run("destroy-controller", controller, "--destroy-all-models", "--no-prompt");
  expect(await containers()).toEqual([]);
  expect(await sql("SELECT FROM pg_namespace WHERE nspname = 'grigri'")).toEqual([]);
}
