/** The replies for a monitoring system. */
import { counter, exposition, gauge } from "../views/exposition.ts";
import type { Backend } from "./backend.ts";
import type { Exchange } from "./http.ts";

function sendText({ response }: Exchange, status: number, type: string, body: string): void {
  const headers = { "content-type": type, "content-length": Buffer.byteLength(body), "cache-control": "no-store" };
  response.writeHead(status, headers).end(body);
}

/** Adds the process's own to the controller's metrics. */
export function sendMetrics(exchange: Exchange, metrics: string): void {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  const own = exposition([
    counter("process_cpu_seconds_total", "User and system CPU time.", (user + system) / 1e6),
    gauge("process_resident_memory_bytes", "Resident memory.", rss),
    gauge("process_start_time_seconds", "When the process started, in Unix time.", performance.timeOrigin / 1000),
    gauge("nodejs_heap_size_used_bytes", "The JavaScript heap in use.", heapUsed),
  ]);
  sendText(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", metrics + own);
}

/** Anyone may ask, so it gives no cause. */
export async function sendHealth(backend: Backend, exchange: Exchange): Promise<void> {
  const serving = await backend.serving().catch(() => undefined);
  const isWell = await serving?.controller.engine.state.canCommit();
  sendText(exchange, isWell ? 200 : 503, "text/plain; charset=utf-8", isWell ? "ok\n" : "unavailable\n");
}
