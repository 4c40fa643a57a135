export const unitHookKinds = [
  "install",
  "start",
  "stop",
  "remove",
  "config-changed",
  "upgrade-charm",
  "update-status",
  "leader-elected",
  "leader-settings-changed",
] as const;

export const relationHookKinds = [
  "relation-created",
  "relation-joined",
  "relation-changed",
  "relation-departed",
  "relation-broken",
] as const;
export const storageHookKinds = ["storage-attached", "storage-detaching"] as const;
export const secretHookKinds = ["secret-changed", "secret-rotate", "secret-expired", "secret-remove"] as const;

export type RelationHookKind = (typeof relationHookKinds)[number];

export interface RelationHook {
  readonly kind: RelationHookKind;
  readonly relation: number;
  /** This unit's end of the relation. */
  readonly endpoint: string;
  readonly remoteApplication: string;
  /** Absent in created and broken, and when the remote application's data changed. */
  readonly remoteUnit?: string;
  readonly departingUnit?: string;
}

export interface StorageHook {
  readonly kind: (typeof storageHookKinds)[number];
  /** As in `data/0`. */
  readonly storage: string;
}

export interface SecretHook {
  readonly kind: (typeof secretHookKinds)[number];
  /** As the charm sees it in `JUJU_SECRET_ID`. */
  readonly secret: string;
  readonly label: string;
  /** In expired and remove. */
  readonly revision?: number;
}

export type UnitHookKind = (typeof unitHookKinds)[number];
/** `task` is no hook, but stands for one in the context of an action or a command. */
export type Hook = { readonly kind: UnitHookKind | "task" } | RelationHook | StorageHook | SecretHook;

/** The file name under `hooks/`. */
export function hookName(hook: Hook): string {
  if ("storage" in hook) return `${hook.storage.split("/")[0]}-${hook.kind}`;
  return "relation" in hook ? `${hook.endpoint}-${hook.kind}` : hook.kind;
}
