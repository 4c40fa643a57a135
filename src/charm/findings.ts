import { GrigriError, type Problem } from "../base/errors.ts";
import { compareNames, count } from "../base/names.ts";

const longestQuoted = 80;
const mostProblemsShown = 200;
/** Each costs a search for what was meant, so a generated file could keep a controller busy for minutes. */
const mostProblems = 1000;

/** A user's text, fit for a message: short, on one line, and with no control characters. */
export function quote(text: string): string {
  return JSON.stringify(text.length > longestQuoted ? `${text.slice(0, longestQuoted)}...` : text);
}

export function invalid(message: string, hint?: string): GrigriError {
  return new GrigriError("invalid", message, { hint });
}

export function inFileOrder(problems: readonly Problem[]): Problem[] {
  return problems.toSorted((a, b) => compareNames(a.at ?? "", b.at ?? ""));
}

/** Collects what is wrong with a user's files, so that one run reports all of it. */
export class Findings {
  readonly problems: Problem[] = [];
  readonly warnings: string[] = [];
  private readonly slips: Problem[] = [];
  private readonly lenient: boolean;

  /** `lenient` is for checking files without deploying them. */
  constructor({ lenient = false } = {}) {
    this.lenient = lenient;
  }

  /** Something that is sound in Juju's formats, and that grigri cannot deploy. */
  unsupported(at: string, message: string, hint?: string): void {
    if (this.lenient) this.warn(at, `${message}; deploy will refuse it`);
    else this.problem(at, message, hint);
  }

  problem(at: string, message: string, hint?: string): undefined {
    this.#add({ at, message, hint });
  }

  warn(at: string, message: string): void {
    this.warnings.push(`${at}: ${message}`);
  }

  /** A likely typing mistake. Alone it is a warning; beside problems it is listed too, as it often explains them. */
  slip(at: string, message: string, hint: string): void {
    this.warn(at, `${message}; ${hint}`);
    this.slips.push({ at, message, hint });
  }

  /** Records a thrown diagnosis, placing at `at` whatever has no place of its own. */
  caught(at: string, error: unknown): undefined {
    if (!(error instanceof GrigriError)) throw error;
    const message = error.detail ? `${error.message}: ${error.detail}` : error.message;
    for (const problem of error.problems ?? [{ message, hint: error.hint }]) {
      const place = problem.at ?? (problem.message.startsWith(`cannot read ${at}:`) ? undefined : at);
      this.#add({ ...problem, at: place });
    }
  }

  attempt<T>(at: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      return this.caught(at, error);
    }
  }

  settle(what: string): void {
    if (this.problems.length > 0) throw this.error(what);
  }

  /** One error with every problem, in file order. `what` is as in "cannot read x". */
  error(what: string): GrigriError {
    // A value behind an alias is read once for each use.
    const distinct = new Map([...this.slips, ...this.problems].map((each) => [`${each.at} ${each.message}`, each]));
    const shown = [...distinct.values()].slice(0, mostProblemsShown);
    const part = shown.length < distinct.size ? `, of which ${shown.length} follow` : "";
    return new GrigriError("invalid", `${what}: ${count(distinct.size, "problem")}${part}`, {
      problems: inFileOrder(shown),
    });
  }

  #add(problem: Problem): void {
    if (this.problems.length >= mostProblems) throw this.error("gave up reading");
    this.problems.push(problem);
  }
}
