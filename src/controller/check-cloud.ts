/** `node controller.mjs FOLDER --check-cloud`: tries the way from a new controller's instance to its cloud's API. */
import { setTimeout as pause } from "node:timers/promises";
import { asGrigriError, type ErrorJson, GrigriError, hasCode } from "../base/errors.ts";
import { openCloud } from "../clouds/registry.ts";
import { ControllerFolder } from "../host/controller-folder.ts";
import { useProxySettings } from "../host/proxy.ts";
import { FileVault } from "../host/vault.ts";
import { inheritedFrom, parseModelConfig, proxyVariablesOf } from "../model/model-config.ts";

/** A machine that has just booted may get its route or its resolver a moment after its address. */
const mostTries = 4;
const retryMs = 1000;

/** Prints `{}`, or `{"error": ...}`. It has no deadline but the cloud's own: the caller ends it if need be. */
export async function checkCloud(root: string): Promise<never> {
  const error = await describeCloud(new ControllerFolder(root)).catch(
    (cause): ErrorJson => asGrigriError(cause).toJSON(),
  );
  await new Promise((written) => process.stdout.write(`${JSON.stringify({ error })}\n`, written));
  process.exit(error ? 1 : 0);
}

async function describeCloud(folder: ControllerFolder): Promise<undefined> {
  const manifest = folder.manifest();
  if (!manifest?.hosted) throw new GrigriError("not-found", `${folder.root} is not a hosted controller's folder`);
  const given = parseModelConfig({ ...manifest.modelDefaults, ...manifest.config }).config;
  const config = { ...inheritedFrom(manifest.hosted.definition), ...given };
  useProxySettings(() => proxyVariablesOf(config));
  const sealed = manifest.hosted.credential?.sealed;
  const credential = sealed ? JSON.parse(new FileVault(folder.path("vaultKey")).open(sealed)) : null;
  const cloud = openCloud({ ...manifest.cloud, credential });
  for (let tries = 1; ; tries++) {
    try {
      await cloud.describe();
      return undefined;
    } catch (error) {
      if (!hasCode(error, "unreachable") || tries === mostTries) throw error;
    }
    await pause(retryMs);
  }
}
