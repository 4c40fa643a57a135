/** Passwords come from a terminal or from stdin, and never from the command line, which other users can read. */
import { createInterface } from "node:readline";
import { GrigriError } from "../base/errors.ts";
import { toggle } from "./flags.ts";
import { type Ask, interview } from "./interview.ts";
import { canAsk } from "./terminal.ts";

export const passwordFlag = { "no-prompt": toggle("Read the password from stdin, as one line") };

/** Without a terminal, each answer is a line of stdin. */
export async function converse<T>(conduct: (ask: Ask) => Promise<T>): Promise<T> {
  if (canAsk()) return interview(conduct);
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  try {
    return await conduct(async (question, { fallback, secret } = {}) => {
      const line: string = (await lines.next()).value ?? "";
      const answer = (secret ? line : line.trim()) || fallback;
      if (answer !== undefined) return answer;
      throw new GrigriError("cancelled", `stdin has no answer to "${question}"`, {
        hint: "run this at a terminal, or give each answer as a line of stdin",
      });
    });
  } finally {
    process.stdin.destroy();
  }
}

export async function askNewPassword(ask: Ask, once = false): Promise<string> {
  const password = await ask("New password", { secret: true });
  if (once || password === (await ask("The same again", { secret: true }))) return password;
  throw new GrigriError("invalid", "the passwords do not match");
}
