const checkMs = 5000;
const largeBytes = 150e6;

/**
 * On a host with memory to spare, V8 lets a heap grow to four times what is live before it collects. A small controller
 * is left alone, and spared the module.
 */
export function limitHeapGrowth(): void {
  const timer = setInterval(async () => {
    if (process.memoryUsage.rss() < largeBytes) return;
    clearInterval(timer);
    (await import("node:v8")).setFlagsFromString("--heap-growing-percent=50");
  }, checkMs).unref();
}
