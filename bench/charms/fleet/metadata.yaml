name: fleet
summary: Stands for a charm on simulated machines
description: For benchmarks. Its hooks are in bench/fleet/agent.ts.
provides:
  out: fleet
requires:
  in: fleet
