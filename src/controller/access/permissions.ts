/** What each operation needs of its caller, and which disabled commands stop it. One with no entry needs superuser. */
import type { CommandSet } from "../../base/access.ts";
import { own } from "../../base/records.ts";
import type { Call, Stream } from "../../protocol/operations.ts";

/** The routes that are neither calls nor streams. */
export type Transfer = "upload" | "upload-to-model";

export type Need =
  | "invitation"
  | "login"
  | "superuser"
  /** On the model that the parameters name. If they name none, on all: that is, superuser. */
  | "read"
  | "write"
  | "admin"
  /** On the cloud that they name, or else on the controller's. */
  | "add-model"
  | "cloud-admin"
  /** To be the user that they name, if they name one. */
  | "self"
  | "write-somewhere"
  | "read-controller-model";

/** `blockedBy` is the smallest set that has the operation. It looks at the named model, or else the controller's. */
export type Permission = Readonly<{ need: Need; blockedBy?: CommandSet }>;

export type AnyParams = Readonly<Record<string, unknown>>;
type Entry = Permission | ((params: AnyParams) => Permission);

const login: Permission = { need: "login" };
const superuser: Permission = { need: "superuser" };
const read: Permission = { need: "read" };
const write: Permission = { need: "write" };
const change: Permission = { need: "write", blockedBy: "all" };
const remove: Permission = { need: "write", blockedBy: "remove-object" };
const adminChange: Permission = { need: "admin", blockedBy: "all" };
const userChange: Permission = { need: "superuser", blockedBy: "all" };

/** A trusted charm can read the cloud's credential. */
const mayTrust = ({ trust, trusted }: AnyParams): Permission => (trust || trusted ? adminChange : change);
const granting = ({ model, cloud }: AnyParams): Permission => ({
  need: model === undefined && cloud !== undefined ? "cloud-admin" : "admin",
});

export const permissions: Readonly<Partial<Record<Call | Stream | Transfer, Entry>>> = {
  register: { need: "invitation" },
  // The lists among these hold only what the caller may see.
  login,
  logout: login,
  "open-dashboard": login,
  "close-dashboard": login,
  controller: login,
  models: login,
  clouds: login,
  users: login,
  "show-user": { need: "self" },
  "set-password": { need: "self", blockedBy: "all" },
  "add-user": userChange,
  "reset-password": userChange,
  "enable-user": userChange,
  "disable-user": userChange,
  "remove-user": userChange,
  grant: granting,
  revoke: granting,

  "add-model": ({ owner }) => (owner === undefined ? { need: "add-model" } : superuser),
  "model-defaults": { need: "add-model" },
  "put-credential": { need: "add-model" },
  "remove-credential": { need: "add-model" },
  "set-model-defaults": superuser,
  "put-cloud": superuser,
  "remove-cloud": superuser,
  doctor: superuser,
  "accept-restore": superuser,
  "create-backup": superuser,
  "move-database": { need: "superuser", blockedBy: "all" },
  "database-status": superuser,
  "ca-status": superuser,
  "rotate-ca": superuser,
  "finish-ca-rotation": superuser,
  "upgrade-controller": superuser,
  "enable-ha": { need: "superuser", blockedBy: "all" },
  members: login,
  "upgrade-status": superuser,
  adopt: superuser,
  harvest: superuser,
  "enable-destroy-controller": superuser,
  "destroy-controller": { need: "superuser", blockedBy: "destroy-model" },
  metrics: { need: "read-controller-model" },
  upload: { need: "write-somewhere" },
  "upload-to-model": change,

  "show-model": read,
  "model-config": read,
  "disabled-commands": read,
  "ssh-keys": read,
  constraints: read,
  status: read,
  "watch-status": read,
  wait: read,
  "watch-removal": read,
  "debug-log": read,
  why: read,
  history: read,
  "entity-names": read,
  config: read,
  "show-unit": read,
  "show-application": read,
  "show-status-log": read,
  firewall: read,
  "firewall-history": read,
  spaces: read,
  storage: read,
  "storage-pools": read,
  resources: read,
  actions: read,
  operations: read,
  "watch-operation": read,
  secrets: read,
  "show-secret": ({ reveal }) => ({ need: reveal ? "admin" : "read" }),
  "application-charm": read,
  "deployed-charms": read,
  "deploy-target": read,
  "plan-bundle": read,
  "diff-bundle": read,
  "export-bundle": read,
  "model-contents": read,
  "watch-model": read,
  annotations: read,
  "show-charm": read,

  "charm-entries": write,
  "disable-command": write,
  "enable-command": write,
  deploy: mayTrust,
  refresh: mayTrust,
  "rollback-refresh": change,
  "resume-refresh": change,
  trust: mayTrust,
  "deploy-bundle": (params) => ({ ...mayTrust(params), blockedBy: params.prune ? "remove-object" : "all" }),
  "set-model-config": change,
  "add-ssh-keys": change,
  "remove-ssh-keys": change,
  "set-constraints": change,
  "set-config": change,
  "set-annotations": change,
  "add-charm": change,
  // It changes nothing, but has the controller dial out.
  "resolve-charm": write,
  "fetch-charm": change,
  expose: change,
  unexpose: change,
  bind: change,
  "reload-spaces": change,
  integrate: change,
  "add-unit": change,
  resolved: change,
  "add-machine": change,
  "add-host": change,
  "retry-provisioning": change,
  "add-storage": change,
  "attach-storage": change,
  "import-filesystem": change,
  "create-storage-pool": change,
  "update-storage-pool": change,
  "remove-storage-pool": change,
  "attach-resource": change,
  run: change,
  "cancel-task": change,
  "add-secret": change,
  "update-secret": change,
  "grant-secret": change,
  "revoke-secret": change,
  "remove-secret": remove,
  "remove-application": remove,
  "remove-unit": remove,
  "remove-relation": remove,
  "remove-machine": remove,
  "replace-machine": remove,
  "detach-storage": remove,
  "remove-storage": remove,

  exec: adminChange,
  "ssh-route": { need: "admin" },
  "destroy-model": { need: "admin", blockedBy: "destroy-model" },
};

export function permissionFor(name: string, params: AnyParams): Permission {
  const entry = own<Entry | undefined>(permissions, name) ?? superuser;
  return typeof entry === "function" ? entry(params) : entry;
}
