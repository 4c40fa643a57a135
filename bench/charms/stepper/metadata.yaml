name: stepper
summary: Adds a line to its machine's file whenever its setting changes
description: For benchmarks.
