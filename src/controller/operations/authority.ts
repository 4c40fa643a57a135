import type { authorityCalls } from "../../protocol/authority.ts";
import { begin, finish } from "../authority/rotation.ts";
import { authorityStatus } from "../authority/status.ts";
import type { Handlers } from "./operation.ts";

export const authorityOperations: Handlers<keyof typeof authorityCalls> = {
  "ca-status": authorityStatus,
  "rotate-ca": (context) => begin(context).then(() => authorityStatus(context)),
  "finish-ca-rotation": (context, { force }) => finish(context, force).then(() => authorityStatus(context)),
};
