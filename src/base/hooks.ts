export const unitHookKinds = [
  "install",
  "start",
  "stop",
  "remove",
  "config-changed",
  "update-status",
  "leader-elected",
  "leader-settings-changed",
] as const;

export type RelationHookKind = `relation-${"created" | "joined" | "changed" | "departed" | "broken"}`;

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

export type Hook = { readonly kind: (typeof unitHookKinds)[number] } | RelationHook;

/** The file name under `hooks/`. */
export function hookName(hook: Hook): string {
  return "relation" in hook ? `${hook.endpoint}-${hook.kind}` : hook.kind;
}
