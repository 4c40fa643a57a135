import { asGrigriError, type GrigriError } from "../base/errors.ts";
import { hideUrlPasswords, scrub } from "../base/scrub.ts";
import { describeFailure } from "./render/failure.ts";
import { tell } from "./terminal.ts";

const shown = new WeakSet<GrigriError>();
/** An error quotes an argument that is in the wrong place. A hint spells out the form, with PASSWORD. */
const databasePassword = /(postgres(?:ql)?:\/\/[^\s:/@]*:)(?!PASSWORD@)\S+(?=@)|([?&]password=)[^\s&"]+/g;

/** Once, though a command may show its failure before it has ended. */
export function showFailure(error: GrigriError): void {
  if (!shown.has(error)) tell(hideUrlPasswords(describeFailure(error).replaceAll(databasePassword, "$1$2[hidden]")));
  shown.add(error);
}

/** Only the frames. A cause's message and fields may quote a request, and the diagnosis has told what is safe. */
export function showStacks(error: unknown): void {
  tell(`DEBUG the error's code is ${asGrigriError(error).code}`);
  for (let each = error; each instanceof Error; each = each.cause) {
    const frames = each.stack?.split("\n").filter((line) => /^ {4}at /.test(line)) ?? [];
    tell(scrub([`DEBUG ${each === error ? "" : "caused by "}${each.name}`, ...frames].join("\n")));
  }
}
