/** Drives `openstack-lab` from a test, which must run under `openstack-lab exec` to reach the APIs. */
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export type Service = "identity" | "compute" | "network" | "image" | "volumev3";
type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
// biome-ignore lint/suspicious/noExplicitAny: tests pick at replies, and a wrong guess fails the test
export type Json = any;

/** One user's requests. Paths follow the version: `/servers`, `/security-groups`, `/images`. */
export interface Account {
  readonly projectId: string;
  readonly userId: string;
  /** The `OS_*` variables with which this user logs in. */
  readonly env: Readonly<Record<string, string>>;
  /** Rejects with a `Refusal` unless the status is 2xx. An empty reply is undefined. */
  request(service: Service, method: Method, path: string, body?: unknown): Promise<Json>;
  /** The items under `key`, from every page. */
  list(service: Service, path: string, key: string): Promise<Json[]>;
}

/** A member of a project of its own, with the network `private` routed to `public`. */
export interface Project extends Account {
  readonly name: string;
  /** Everything in the project, by kind and in a fixed order, for comparing with `toEqual`. */
  snapshot(): Promise<Record<string, Json[]>>;
}

export class Refusal extends Error {
  readonly status: number;
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const script = fileURLToPath(new URL("openstack-lab", import.meta.url));
const run = async (...args: string[]): Promise<string> => (await promisify(execFile)(script, args)).stdout;
const versions: Partial<Record<Service, string>> = { network: "/v2.0", image: "/v2" };

async function send(method: Method, url: string, headers: object, body?: unknown): Promise<Response> {
  const response = await fetch(url, {
    method,
    // The services drop idle connections, which would fail a request now and then.
    headers: { "content-type": "application/json", connection: "close", ...headers },
    body: body === undefined ? null : JSON.stringify(body),
    signal: AbortSignal.timeout(120_000),
  });
  if (response.ok) return response;
  throw new Refusal(response.status, `${method} ${url}: ${response.status} ${await response.text()}`);
}

async function logIn(env: Account["env"]): Promise<Json> {
  const domain = { id: "default" };
  const user = { name: env.OS_USERNAME, password: env.OS_PASSWORD, domain };
  const scope = { project: { name: env.OS_PROJECT_NAME, domain } };
  const auth = { identity: { methods: ["password"], password: { user } }, scope };
  const response = await send("POST", `${env.OS_AUTH_URL}/auth/tokens`, {}, { auth });
  const reply: Json = await response.json();
  return { ...reply.token, id: response.headers.get("x-subject-token") };
}

async function account(name: string): Promise<Account> {
  const exports = (await run("env", name)).matchAll(/^export (\w+)=(.*)$/gm);
  const env = Object.fromEntries([...exports].map(([, key, value]) => [key, value]));
  let token = await logIn(env);

  function urlOf(service: Service, path: string): string {
    const { endpoints } = token.catalog.find((entry: Json) => entry.type === service);
    return `${endpoints.find((endpoint: Json) => endpoint.interface === "public").url}${versions[service] ?? ""}${path}`;
  }

  async function call(method: Method, url: string, body?: unknown): Promise<Json> {
    const attempt = () => send(method, url, { "x-auth-token": token.id, "x-openstack-nova-api-version": "2.61" }, body);
    const response = await attempt().catch(async (error) => {
      if (error.status !== 401) throw error;
      token = await logIn(env);
      return attempt();
    });
    const text = await response.text();
    return text === "" ? undefined : JSON.parse(text);
  }

  return {
    projectId: token.project.id,
    userId: token.user.id,
    env,
    request: (service, method, path, body) => call(method, urlOf(service, path), body),
    async list(service, path, key) {
      // A listing whose marker was deleted starts again, so items can repeat.
      const items = new Map<unknown, Json>();
      for (let url: string | undefined = urlOf(service, path); url; ) {
        const page: Json = await call("GET", url);
        for (const item of page[key]) items.set(item.id ?? item, item);
        const next = page.next ?? page[`${key}_links`]?.find((link: Json) => link.rel === "next")?.href;
        url = next && new URL(next, url).href;
      }
      return [...items.values()];
    },
  };
}

const listings: readonly (readonly [Service, string, string])[] = [
  ["compute", "/servers/detail", "servers"],
  ["compute", "/os-keypairs", "keypairs"],
  ["compute", "/os-server-groups", "server_groups"],
  ["network", "/networks", "networks"],
  ["network", "/subnets", "subnets"],
  ["network", "/routers", "routers"],
  ["network", "/ports", "ports"],
  ["network", "/floatingips", "floatingips"],
  ["network", "/security-groups", "security_groups"],
  ["volumev3", "/volumes/detail", "volumes"],
  ["volumev3", "/snapshots", "snapshots"],
];

/** Neutron gives no order to the lists inside a resource either. */
function sorted(value: Json): Json {
  if (Array.isArray(value)) return value.map(sorted).sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  if (value === null || typeof value !== "object") return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, sorted(value[key])]));
}

async function snapshot(member: Account): Promise<Record<string, Json[]>> {
  const kinds = listings.map(async ([service, path, key]) => {
    const items = await member.list(service, path, key);
    // A member also sees the external network.
    return [key, sorted(items.filter((item) => (item.project_id ?? member.projectId) === member.projectId))];
  });
  return Object.fromEntries(await Promise.all(kinds));
}

export const openstack = {
  /** The lab's own address: the APIs listen there, and servers can reach whatever else does. */
  address: "192.0.2.1",
  /** Its listings of Neutron's resources cover every project. */
  admin: (): Promise<Account> => account("admin"),
  async project(prefix = "test"): Promise<Project> {
    const name = `${prefix}-${randomBytes(4).toString("hex")}`;
    await run("project", name);
    const member = await account(name);
    return { ...member, name, snapshot: () => snapshot(member) };
  },
  /** From now on a listing of the project's security group rules returns them all, whatever its filters. */
  async ignoreRuleFilters({ projectId }: Account): Promise<void> {
    await run("ignore-rule-filters", "on", projectId);
  },
};
