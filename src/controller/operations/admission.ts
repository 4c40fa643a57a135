/** What a user's change must pass, beyond the user's access: the caps, and the room on the disk. */
import { diskFull } from "../../base/shortage.ts";
import type { Guard, State } from "../../engine/state.ts";
import { refuseOverCaps } from "../../model/caps.ts";

/** Removals, and whatever one may need first. `exec` can be how a disk is cleared. */
const spendsReserve =
  /^(remove-|destroy-|detach-|revoke|enable-command|enable-destroy-|disable-user|log(in|out)$|(resolved|cancel-task|harvest|accept-restore|unexpose|put-credential|exec)$)/;

export function admission(state: State, operation: string): Guard {
  return (changes, isKept) => {
    refuseOverCaps(state.world, changes);
    const shortage = isKept && !spendsReserve.test(operation) && state.shortage;
    if (shortage) throw diskFull("make that change", shortage);
  };
}
