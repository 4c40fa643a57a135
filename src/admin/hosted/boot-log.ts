import { GrigriError } from "../../base/errors.ts";
import type { Cloud } from "../../clouds/cloud.ts";

const linesShown = 15;

/** A failed bootstrap's instance is about to be removed, so the evidence is taken now. */
export async function withBootLog(error: unknown, cloud: Cloud, controller: string): Promise<unknown> {
  if (!(error instanceof GrigriError)) return error;
  const log = (await readLog(cloud, controller).catch(() => "")).trimEnd();
  if (!log) return error;
  const detail = [error.detail, "its boot log ends:", ...log.split("\n").slice(-linesShown)].filter(Boolean).join("\n");
  return new GrigriError(error.code, error.message, { ...error.toJSON(), detail, cause: error });
}

async function readLog(cloud: Cloud, controller: string): Promise<string> {
  const instance = (await cloud.list(controller)).find(({ name, mark }) => mark?.name === name);
  return instance?.mark ? cloud.bootLog({ id: instance.id, mark: instance.mark }) : "";
}
