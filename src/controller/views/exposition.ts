/** Prometheus' text format, version 0.0.4. */
import type { Strings } from "../../base/records.ts";

export type Sample = readonly [value: number, labels?: Strings];

export type Metric = Readonly<{ name: string; type: "gauge" | "counter"; help: string; samples: readonly Sample[] }>;

export function gauge(name: string, help: string, samples: number | readonly Sample[]): Metric {
  return { name, type: "gauge", help, samples: typeof samples === "number" ? [[samples]] : samples };
}

export function counter(name: string, help: string, samples: number | readonly Sample[]): Metric {
  return { ...gauge(name, help, samples), type: "counter" };
}

function escaped(text: string): string {
  return text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
}

function line(name: string, [value, labels = {}]: Sample): string {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text).replaceAll('"', '\\"')}"`);
  return `${name}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}\n`;
}

export function exposition(metrics: readonly Metric[]): string {
  const families = metrics.map(({ name, type, help, samples }) => {
    const lines = samples.map((sample) => line(name, sample));
    return `# HELP ${name} ${escaped(help)}\n# TYPE ${name} ${type}\n${lines.join("")}`;
  });
  return families.join("");
}
