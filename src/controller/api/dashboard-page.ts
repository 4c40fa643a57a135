/** The dashboard's files. They stay compressed, as the build put them into this program, until a browser unpacks them. */
import { gunzipSync } from "node:zlib";
import { GrigriError } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import { dashboardRoutes } from "../../protocol/dashboard-wire.ts";
import type { Exchange } from "./http.ts";

/** From scripts/dashboard.mjs. It is text, since esbuild would build an object at the start of every program. */
declare const packedDashboard: string;

/** Each file is gzip, in base64. */
function page(): Readonly<{ build: string; files: Readonly<Record<string, string>> }> {
  return JSON.parse(packedDashboard);
}

const types: Readonly<Record<string, string>> = {
  html: "text/html; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  css: "text/css; charset=utf-8",
  svg: "image/svg+xml",
};

const guards = {
  "content-security-policy": [
    "default-src 'none'",
    ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
    ...["base-uri", "form-action", "frame-ancestors", "trusted-types"].map((directive) => `${directive} 'none'`),
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  // After an upgrade, or with another controller behind the same local port, the same address has other files.
  "cache-control": "no-store",
};

export function pageBuild(): string {
  return page().build;
}

export function sendPage({ request, response }: Exchange): void {
  const [path = ""] = (request.url ?? "").split("?");
  if (!path.startsWith(dashboardRoutes.page)) {
    response.writeHead(302, { location: dashboardRoutes.page }).end();
    return;
  }
  const name = path.slice(dashboardRoutes.page.length) || "index.html";
  const packed = own(page().files, name);
  if (packed === undefined) throw new GrigriError("not-found", "the dashboard has no such file");
  const takesGzip = /\bgzip\b/.test(String(request.headers["accept-encoding"]));
  const body = takesGzip ? Buffer.from(packed, "base64") : gunzipSync(Buffer.from(packed, "base64"));
  response.writeHead(200, {
    ...guards,
    ...(takesGzip && { "content-encoding": "gzip" }),
    "content-type": types[name.slice(name.lastIndexOf(".") + 1)],
    "content-length": body.length,
  });
  response.end(body);
}
