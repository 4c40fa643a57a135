import { createInterface } from "node:readline";
import { GrigriError } from "../base/errors.ts";
import { toggle } from "./flags.ts";
import { indent } from "./render/text.ts";
import { tell } from "./terminal.ts";

export const noPromptFlag = { "no-prompt": toggle("Do not ask first") };

const inScript = "in a script, pass --no-prompt";

/** Undefined at the end of input. */
async function ask(question: string): Promise<string | undefined> {
  tell(question, " ");
  let answer: string | undefined;
  for await (const line of createInterface({ input: process.stdin })) {
    answer = line.trim();
    break;
  }
  // A pipe that stays open would keep the command from ending. A terminal may be asked again.
  if (process.stdin.isTTY) process.stdin.pause();
  else process.stdin.destroy();
  if (answer === undefined || !process.stdin.isTTY) tell("");
  return answer;
}

/** Throws `refusal` unless the answer is yes. */
export async function confirm(question: string, refusal: string, skip = inScript): Promise<void> {
  const answer = await ask(`${question} [y/N]`);
  if (/^y(es)?$/i.test(answer ?? "")) return;
  throw new GrigriError("cancelled", refusal, { hint: answer === undefined ? skip : undefined });
}

export async function confirmDestruction(kind: string, name: string, contents: readonly string[]): Promise<void> {
  tell(`This destroys ${kind} "${name}" and its data, for good:\n${indent(contents.join("\n"))}`);
  const answer = await ask(`To go ahead, type the ${kind}'s name (${name}):`);
  if (answer === name) return;
  const reason = answer === undefined ? "no answer was given" : "the name did not match";
  throw new GrigriError("cancelled", `${kind} "${name}" was not destroyed: ${reason}`, {
    hint: answer === undefined ? inScript : undefined,
  });
}
