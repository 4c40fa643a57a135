/** The store as commands use it: with its progress shown. */

import { type Store, storeOfModel } from "../client/charmhub/store.ts";
import type { Connection } from "../client/connection.ts";
import type { Progress } from "../host/charmhub/store.ts";
import { oneLine } from "./render/text.ts";
import { animate, canAnimate, note } from "./terminal.ts";

const reminderMs = 4000;

/** In powers of 1000, as Juju shows the store's sizes. */
export function formatSize(bytes: number): string {
  const power = [3, 2, 1].find((each) => bytes >= 1000 ** each) ?? 0;
  return `${Math.floor(bytes / 1000 ** power)}${["B", "kB", "MB", "GB"][power]}`;
}

/** Returns the function that ends it. */
async function keepShowing(line: () => string): Promise<() => void> {
  if (canAnimate()) return animate(line);
  const reminder = setInterval(() => note(line()), reminderMs);
  return () => clearInterval(reminder);
}

export const progress: Progress = {
  retrying: note,
  async download(label, size, work) {
    note(`Downloading ${oneLine(label)} (${formatSize(size)})`);
    let arrived = 0;
    const stop = await keepShowing(
      () => `  ${Math.floor((100 * arrived) / (size || 1))}%, ${formatSize(arrived)} of ${formatSize(size)}`,
    );
    await work((bytes) => {
      arrived = bytes;
    }).finally(stop);
  },
};

export function openStore(connection: Connection, model: string): Promise<Store> {
  return storeOfModel(connection, model, { progress });
}
