name: sleeper
summary: Starts a process that sleeps
description: For benchmarks.
