/** Asking for a cloud or a credential field by field, when no file is given. */
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import type { CloudDefinition, Credential } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { pemAttributes } from "../charm/cloud-files.ts";
import { readOpenStackVariables, toDefinition } from "../charm/openstack-files.ts";
import { readPemAttribute } from "../client/cloud-files.ts";
import { usageError } from "./flags.ts";
import { canAsk } from "./terminal.ts";

export type Ask = (
  question: string,
  options?: Readonly<{ fallback?: string | undefined; secret?: boolean }>,
) => Promise<string>;

/** The terminal's own echo stays off throughout, and we repeat what is typed unless it is a secret. */
export async function interview<T>(conduct: (ask: Ask) => Promise<T>): Promise<T> {
  if (!canAsk()) throw usageError("with no terminal to ask at, give --file FILE");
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
    if (done) throw new GrigriError("cancelled", "no answer was given, so nothing more was added");
    // A password may begin or end with a space.
    const answer = options.secret && value.trim() ? value : value.trim();
    return (answer || options.fallback) ?? ask(question, options);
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
    const type = await choose(ask, "Cloud type", ["lxd", "maas", "manual", "openstack"]);
    if (type === "maas") return { name, definition: await askForMaas(ask) };
    if (type === "manual") {
      const endpoint = await ask("The controller's host, as [USER@]HOST");
      return { name, definition: { type, authTypes: [], endpoint, regions: [], config: {}, caCertificates: [] } };
    }
    if (type === "openstack") return { name, definition: await askForOpenStack(ask) };
    const endpoint = await ask("Endpoint, such as https://10.0.0.5:8443");
    const regions = [{ name: await ask("Region", { fallback: "default" }), endpoint: "" }];
    const definition = { type, authTypes: ["certificate"], endpoint, regions, config: {}, caCertificates: [] };
    return { name, definition };
  });
}

/** The first is the default. */
async function choose(ask: Ask, question: string, choices: readonly [string, ...string[]]): Promise<string> {
  const answer = await ask(`${question} (${choices.join(" or ")})`, { fallback: choices[0] });
  return choices.includes(answer) ? answer : choose(ask, question, choices);
}

async function askForMaas(ask: Ask): Promise<CloudDefinition> {
  const endpoint = await ask("MAAS's address, such as http://maas.example.com:5240/MAAS");
  const question = "Path of its own authority's certificate, or nothing if it has none";
  const path = /^https:|:5?443\b/i.test(endpoint) ? await ask(question, { fallback: "" }) : "";
  const caCertificates = path ? [readPemAttribute("the certificate", path)] : [];
  return { type: "maas", authTypes: ["oauth1"], endpoint, regions: [], config: {}, caCertificates };
}

async function askForOpenStack(ask: Ask): Promise<CloudDefinition> {
  const { auth_url: url, region_name: region = "", cacert = "" } = readOpenStackVariables(process.env).settings;
  const settings = {
    auth_url: await ask("Keystone's address, such as https://keystone.example.com:5000/v3", { fallback: url }),
    region_name: await ask("Regions, with commas between, or nothing if it has only one", { fallback: region }),
    cacert: await ask("Path of its own authority's certificate, or nothing if it has none", { fallback: cacert }),
  };
  return toDefinition({ settings, regions: [] }, (path) => readPemAttribute("the certificate", path));
}

export function askForCredential(type: string): Promise<{ name: string; value: Credential }> {
  if (type === "local" || type === "manual") {
    throw new GrigriError("invalid", `a ${type} cloud takes no credential`, {
      hint: type === "manual" ? "it uses your SSH configuration" : undefined,
    });
  }
  return interview(async (ask) => {
    const name = await ask("Credential name", { fallback: "default" });
    if (type === "maas") {
      const key = await ask("API key (not shown)", { secret: true });
      return { name, value: { "auth-type": "oauth1", "maas-oauth": key.replaceAll(/\s/g, "") } };
    }
    return { name, value: await (type === "openstack" ? askForAccount(ask) : askForTrust(ask)) };
  });
}

async function askForTrust(ask: Ask): Promise<Credential> {
  const token = await ask("Trust token (not shown), or nothing to use certificates", { fallback: "", secret: true });
  if (token) return { "auth-type": "interactive", "trust-token": token.trim() };
  const value: Record<string, string> = { "auth-type": "certificate" };
  for (const key of pemAttributes) value[key] = readPemAttribute(key, await ask(`Path of the ${key} file`));
  return value;
}

async function askForAccount(ask: Ask): Promise<Credential> {
  const type = await choose(ask, "Auth type", ["userpass", "application-credential"]);
  if (type !== "userpass") {
    return {
      "auth-type": type,
      "application-credential-id": await ask("Its id"),
      "application-credential-secret": await ask("Its secret (not shown)", { secret: true }),
    };
  }
  const username = await ask("User name");
  const password = await ask("Password (not shown)", { secret: true });
  const domain = await ask("The user's domain", { fallback: "Default" });
  return {
    "auth-type": type,
    username,
    password,
    "user-domain-name": domain,
    "tenant-name": await ask("Project"),
    "project-domain-name": await ask("The project's domain", { fallback: domain }),
  };
}
