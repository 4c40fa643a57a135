import { createInterface } from "node:readline";
import { GrigriError } from "../base/errors.ts";
import { indent } from "./render/text.ts";
import { tell } from "./terminal.ts";

/** Undefined at the end of input. */
export async function ask(question: string): Promise<string | undefined> {
  tell(question, " ");
  let answer: string | undefined;
  for await (const line of createInterface({ input: process.stdin })) {
    answer = line.trim();
    break;
  }
  // A pipe that stays open would keep the command from ending.
  process.stdin.destroy();
  if (answer === undefined || !process.stdin.isTTY) tell("");
  return answer;
}

export async function confirmDestruction(kind: string, name: string, contents: readonly string[]): Promise<void> {
  tell(`This destroys ${kind} "${name}" and its data, for good:\n${indent(contents.join("\n"))}`);
  const answer = await ask(`To go ahead, type the ${kind}'s name (${name}):`);
  if (answer === name) return;
  const reason = answer === undefined ? "no answer was given" : "the name did not match";
  throw new GrigriError("cancelled", `${kind} "${name}" was not destroyed: ${reason}`, {
    hint: answer === undefined ? "in a script, pass --no-prompt" : undefined,
  });
}
