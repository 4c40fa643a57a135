import { GrigriError } from "../../base/errors.ts";
import type { Errand } from "../../protocol/agent.ts";
import type { MemberKit } from "../../protocol/members.ts";
import type { Note } from "../ports.ts";
import { saveAuthorities } from "./authorities.ts";
import { serveLxd } from "./containers/serve.ts";
import { installController } from "./install-controller.ts";
import { agentFolder, type Layout } from "./layout.ts";
import { uninstall } from "./uninstall.ts";

export async function runErrand(layout: Layout, errand: Errand, request: unknown, note: Note): Promise<unknown> {
  if (errand === "lxd") return serveLxd(layout, request, note);
  if (errand === "uninstall") return uninstall(layout);
  if (errand === "trust") return saveAuthorities(agentFolder(layout.root), request);
  if (errand === "controller") return installController(request as MemberKit);
  throw new GrigriError("unsupported", `this agent has no errand "${errand}"`);
}
