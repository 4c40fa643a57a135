name: timer
summary: Writes down when its hooks and hook tools run
description: For benchmarks. It needs bash 5.
provides:
  out: timed
requires:
  in: timed
