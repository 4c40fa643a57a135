/** The limits on a request's JSON. Its bytes alone do not bound the memory or the stack that it takes to handle. */
import { GrigriError } from "../base/errors.ts";
import { limits } from "./wire.ts";

/** It need not be sound JSON: this comes before the parser, which would build all of it. */
export function checkJsonShape(text: string): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "]" || character === "}") depth--;
    else if (character === "[" || character === "{" || character === ",") {
      if (character !== "," && ++depth > limits.requestDepth)
        throw new GrigriError("too-large", `a request's values may be nested at most ${limits.requestDepth} deep`);
      if (++values > limits.requestValues)
        throw new GrigriError("too-large", `a request may have at most ${limits.requestValues} values`);
    }
  }
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

export function parseRequest(text: string): unknown {
  checkJsonShape(text);
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may hold a secret.
    throw new GrigriError("invalid", "the request is not JSON");
  }
}
