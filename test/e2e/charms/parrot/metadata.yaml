name: parrot
summary: Repeats its text through every tool, and is careless with what it is told in confidence.
peers:
  flock:
    interface: flock
