import { GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";

/** The agent runs on Node.js, which needs glibc 2.28, under systemd. These are the first releases that have both. */
const oldestRelease: Readonly<Record<string, string>> = {
  ubuntu: "20.04",
  debian: "10",
  centos: "8",
  almalinux: "8",
  rockylinux: "8",
  fedora: "29",
};

export function checkAgentRunsOn(base: string): void {
  const [system = "", release = ""] = base.split("@");
  const oldest = own(oldestRelease, system);
  if (oldest !== undefined && Number.parseFloat(release) >= Number.parseFloat(oldest)) return;
  const choices = Object.entries(oldestRelease).map(([name, first]) => `${name}@${first}`);
  throw new GrigriError("unsupported", `the agent cannot run on ${base}`, {
    hint: `it needs systemd and glibc 2.28: use ${oldest ? `${system}@${oldest}` : choices.join(", ")} or later`,
  });
}
