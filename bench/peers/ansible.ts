/** A playbook of shell steps, on hosts that are all this one, so that Ansible pays nothing for SSH. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../../test/e2e/harness/sandbox.ts";
import { findProgram, timeCommand } from "./programs.ts";

const program = findProgram("ansible-playbook", "GRIGRI_BENCH_ANSIBLE");

export function ansibleNeeds(): string | undefined {
  return program === undefined ? "ansible-playbook, on PATH or in GRIGRI_BENCH_ANSIBLE" : undefined;
}

/** Resolves to the milliseconds that the whole command took. Each step adds a line to its host's file. */
export async function runPlaybook(sandbox: Sandbox, hosts: number, steps: number): Promise<number> {
  const cwd = join(sandbox.folder, "ansible");
  const names = Array.from({ length: hosts }, (_, index) => `host${index}`);
  const files = names.map((name) => sandbox.write(`ansible/${name}.steps`, ""));
  const tasks = Array.from({ length: steps }, (_, step) => ({
    shell: `echo ${step} >>{{ inventory_hostname }}.steps`,
  }));
  // Its fastest ordinary settings: no facts, no search for Python, every host at once, and no temporary files.
  const vars = { ansible_python_interpreter: "{{ ansible_playbook_python }}" };
  sandbox.write("ansible/play.yaml", JSON.stringify([{ hosts: "all", gather_facts: false, vars, tasks }]));
  const config = sandbox.write("ansible/ansible.cfg", `[defaults]\nforks=${hosts}\n[connection]\npipelining=true\n`);
  const env = { PATH: process.env.PATH, HOME: cwd, LC_ALL: "C.UTF-8", ANSIBLE_CONFIG: config };
  const argv = [`${program}`, "--connection=local", `--inventory=${names.join(",")},`, "play.yaml"];
  const { ms } = await timeCommand(argv, { env, cwd });
  for (const file of files) expectLines(file, steps);
  return ms;
}

export function expectLines(file: string, count: number): void {
  const found = readFileSync(file, "utf8").split("\n").length - 1;
  if (found !== count) throw new Error(`${file} has ${found} lines, not ${count}`);
}
