import { type Flags, type FlagValues, toggle } from "./flags.ts";

export interface Command<F extends Flags = Flags> {
  /** One sentence, for the list of commands. */
  readonly summary: string;
  readonly details?: string;
  /** As in `APP [KEY...]`. The words also set how many are taken: `[X]` is optional, and `X...` repeats. */
  readonly arguments?: string;
  /** From the first argument on, the words are another program's. The command checks them itself. */
  readonly passesOn?: boolean;
  readonly flags: F;
  /** Flags that Juju's command of this name has, and ours lacks. */
  readonly unsupported?: readonly string[];
  /** Each is what follows the command's name. */
  readonly examples: readonly [string, ...string[]];
  /** `args` has at least the required arguments. A number is the exit code. */
  run(args: string[], flags: FlagValues<F>, catalogue: Catalogue): Promise<void> | Promise<number>;
}

export interface CatalogueEntry {
  readonly load: () => Promise<{ readonly command: Command }>;
  readonly aliases?: readonly string[];
}

/** Commands by name, under the headings that `help` shows. */
export type Catalogue = Readonly<Record<string, Readonly<Record<string, CatalogueEntry>>>>;

/** Only infers the types of the flags' values. */
export function defineCommand<F extends Flags>(command: Command<F>): Command<F> {
  return command;
}

export const globalFlags = {
  help: toggle("Show this help", { short: "h" }),
  quiet: toggle("Print only data, warnings and errors", { short: "q" }),
  debug: toggle("Show each request, and an error's stack trace"),
  "no-browser-login": toggle("Open no browser (only dashboard would)", { short: "B" }),
};
