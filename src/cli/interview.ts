/** Asking for a cloud or a credential field by field, when no file is given. */
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import type { CloudDefinition, Credential } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { pemAttributes } from "../charm/cloud-files.ts";
import { readPemAttribute } from "../client/cloud-files.ts";
import { usageError } from "./flags.ts";

type Ask = (question: string, options?: { readonly fallback?: string; readonly secret?: boolean }) => Promise<string>;

/** The terminal's own echo stays off throughout, and we repeat what is typed unless it is a secret. */
async function interview<T>(conduct: (ask: Ask) => Promise<T>): Promise<T> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) throw usageError("with no terminal to ask at, give --file FILE");
  let isMuted = false;
  const output = new Writable({
    write(chunk, _encoding, done): void {
      if (!isMuted) process.stderr.write(chunk);
      done();
    },
  });
  const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  const lines = terminal[Symbol.asyncIterator]();
  const ask: Ask = async (question, options = {}) => {
    terminal.setPrompt(`${question}${options.fallback ? ` [${options.fallback}]` : ""}: `);
    terminal.prompt();
    isMuted = options.secret ?? false;
    const { done, value } = await lines.next();
    if (isMuted || done) process.stderr.write("\n");
    isMuted = false;
    if (done) throw new GrigriError("cancelled", "nothing was added");
    return (value.trim() || options.fallback) ?? ask(question, options);
  };
  try {
    return await conduct(ask);
  } finally {
    terminal.close();
  }
}

export function askForCloud(named: string | undefined): Promise<{ name: string; definition: CloudDefinition }> {
  return interview(async (ask) => {
    const name = named ?? (await ask("Cloud name"));
    const type = await ask("Cloud type", { fallback: "lxd" });
    const endpoint = await ask("Endpoint, such as https://10.0.0.5:8443");
    const regions = [{ name: await ask("Region", { fallback: "default" }), endpoint: "" }];
    const definition = { type, authTypes: ["certificate"], endpoint, regions, config: {}, caCertificates: [] };
    return { name, definition };
  });
}

export function askForCredential(): Promise<{ name: string; value: Credential }> {
  return interview(async (ask) => {
    const name = await ask("Credential name", { fallback: "default" });
    const token = await ask("Trust token (not shown), or nothing to use certificates", { fallback: "", secret: true });
    if (token) return { name, value: { "auth-type": "interactive", "trust-token": token } };
    const value: Record<string, string> = { "auth-type": "certificate" };
    for (const key of pemAttributes) value[key] = readPemAttribute(key, await ask(`Path of the ${key} file`));
    return { name, value };
  });
}
