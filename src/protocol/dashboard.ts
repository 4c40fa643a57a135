/** Letting a browser in, and out again. A visit is one link and the session that it turns into. */
import * as z from "zod";
import { text } from "./fields.ts";

export const visitCalls = {
  "open-dashboard": z.object({}),
  /** Ends these visits of the caller's. */
  "close-dashboard": z.object({ visits: z.array(text).max(100) }),
};

export interface VisitResults {
  /** The token works once. */
  "open-dashboard": { readonly visit: string; readonly token: string };
  "close-dashboard": null;
}
