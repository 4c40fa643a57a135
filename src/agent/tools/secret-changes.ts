import type { Clock, Random } from "../../base/ports.ts";
import type { HookRun, HookWrites } from "../../protocol/agent.ts";
import type { ControllerCalls } from "../link.ts";
import type { Secrets } from "../secrets.ts";

type Surroundings = Readonly<{
  model: string;
  controller: ControllerCalls;
  secrets: Secrets;
  random: Random;
  clock: Clock;
}>;

export class SecretChanges {
  constructor(_run: HookRun, _surroundings: Surroundings) {}

  writes(): Pick<HookWrites, "secrets"> {
    return {};
  }
}
