/** A sound example of each file that users write. */

const endpoints = {
  provides: { out: "pipe" },
  requires: { in: { interface: "pipe", limit: 9, optional: true } },
  peers: { ring: { interface: "ring" } },
};
const config = {
  options: {
    value: { type: "int", default: 80 },
    title: { type: "string", default: "1.30", description: "Shown" },
    ratio: { type: "float" },
    debug: { type: "boolean", default: false },
    key: { type: "secret" },
  },
};
const actions = {
  poke: {
    description: "Poke",
    params: {
      times: { type: "integer", default: 3, minimum: 1 },
      words: { type: "string", pattern: "^(\\w+ ?)*$" },
      deep: { type: "object", properties: { list: { type: "array", items: { enum: [1, "a"] }, uniqueItems: true } } },
    },
  },
};

export const charmFiles = {
  "metadata.yaml": {
    name: "sim",
    summary: "Sound",
    ...endpoints,
    assumes: [{ "any-of": ["juju >= 3.1", "k8s-api"] }],
    "extra-bindings": { admin: null },
    storage: { data: { type: "filesystem", multiple: { range: "0+" }, "minimum-size": "1M", location: "/srv/data" } },
    resources: { seed: { type: "file", filename: "seed.txt" } },
  },
  "config.yaml": config,
  "actions.yaml": actions,
};

export const otherCharmFiles = {
  "manifest.yaml": { bases: [{ name: "ubuntu", channel: "24.04", architectures: ["amd64"] }] },
  "lxd-profile.yaml": { config: { "security.nesting": true }, devices: { d: { type: "usb", mode: "0660" } } },
  revision: 7,
};

export const charmcraft = {
  name: "sim",
  ...endpoints,
  series: ["jammy", "win10"],
  base: "ubuntu@24.04",
  platforms: { amd64: null, other: { "build-for": ["ubuntu@22.04:arm64"] } },
  links: { contact: "me" },
  config,
  actions,
  parts: { charm: { plugin: "nil", source: "." } },
};

export const bundle = {
  "default-base": "debian@12",
  applications: {
    front: {
      charm: "local:sim-0",
      num_units: 2,
      to: [0, "lxd:back/0"],
      options: { title: "1.30", value: 8080 },
      constraints: "mem=1G",
      storage: { data: "1G,2" },
      bindings: { "": "alpha" },
      annotations: { x: 300 },
    },
    back: { charm: "local:sim-0", num_units: 1, expose: true, trust: false },
  },
  machines: { 0: { constraints: "cores=1" } },
  relations: [["front:in", "back:out"]],
};

export const overlay = {
  applications: {
    front: {
      "exposed-endpoints": { out: { "expose-to-cidrs": ["10.0.0.0/8"] } },
      options: { title: "include-file://t" },
    },
    more: {
      charm: "ch:sim",
      channel: "1/edge",
      revision: 7,
      resources: { seed: 3 },
      offers: { o: { endpoints: ["out"] } },
    },
  },
  saas: { log: { url: "m.log" } },
  relations: [["front", ["log", "more:out"]]],
};

export const deployerBundle = {
  common: { series: "jammy", services: { sim: { to: "lxc:0" } } },
  site: { inherits: ["common"], services: { back: { charm: "cs:~me/jammy/sim-3", to: "sim=0" } } },
};

export const pem = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

export const clouds = {
  clouds: {
    lab: {
      type: "lxd",
      "auth-types": ["certificate"],
      endpoint: "https://lab.invalid",
      regions: { one: { endpoint: "https://one.invalid" } },
      config: { "num-provision-workers": 3 },
      "ca-certificates": [pem],
    },
  },
};

export const credentials = {
  credentials: { lab: { "default-credential": "me", me: { "auth-type": "userpass", password: "0123", version: 3 } } },
};

export const openStackClouds = {
  clouds: {
    lab: {
      auth: { auth_url: "https://{region_name}.invalid/v3", username: "me", password: "pw", project_name: "p" },
      region_name: "one, two",
      regions: ["three", { name: "four" }],
      interface: "internalURL",
      cacert: "ca.pem",
    },
  },
};

export const openrc = {
  OS_AUTH_URL: "https://lab.invalid/v3",
  OS_REGION_NAME: "one",
  OS_APPLICATION_CREDENTIAL_ID: "id",
  OS_APPLICATION_CREDENTIAL_SECRET: "secret\r",
};

export const cloudConfig = { packages: ["jq"], bootcmd: [["echo", 1.5]], postruncmd: ["true"], users: [{ name: "a" }] };

/** The parts of YAML that no value written as JSON has. */
export const yaml = `%YAML 1.2
---
a: &a {b: [1, !!str 2, "\\u00e9"], ? c : 'd'}
e: &e
  <<: [*a]
  f: |+
    text
  g: >-
    folded # not a comment
h: [*e, *e]
...
`;
